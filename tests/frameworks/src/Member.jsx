import { useQuery } from "@tanstack/react-query";
import { useAtom } from "jotai";
import { useState } from "react";
import { useDispatch, useSelector } from "react-redux";
import { likesAtom, member } from "./stores.js";

function send() {
  return fetch("/api/broken", { method: "POST" });
}

export function Member() {
  const tier = useSelector((state) => state.member.tier);
  const dispatch = useDispatch();
  const stock = useQuery({ queryKey: ["stock", 7], queryFn: async () => (await fetch("/api/stock")).json() });
  const [likes, setLikes] = useAtom(likesAtom);
  const [offered, setOffered] = useState(true);
  function fail() {
    return stock.data.absent.field;
  }
  return (
    <section>
      <p>{stock.data && `Ready: ${tier}, ${likes}`}</p>
      <button onClick={() => dispatch(member.actions.promoted())}>Promote</button>
      <button onClick={() => setLikes(likes + 1)}>Like</button>
      <button onClick={send}>Send</button>
      <button onClick={fail}>Fail</button>
      {offered && <button onClick={() => setOffered(false)}>Dismiss</button>}
    </section>
  );
}
