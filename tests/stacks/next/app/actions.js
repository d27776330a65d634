"use server";
import { revalidatePath } from "next/cache";
import { redirect } from "next/navigation";
import { notes } from "./notes";

export async function save(previous, form) {
  const title = form.get("title");
  if (title.length < 3) return { error: "The title is too short" };
  if (title === "crash") throw new Error("The disk is full");
  if (title === "leave") redirect("/about");
  notes.push(title);
  revalidatePath("/");
  return { id: notes.length, title };
}

export async function pin(id) {
  return { pinned: id };
}
