import { mount } from "svelte";
import Tally from "./Tally.svelte";

mount(Tally, { target: document.getElementById("app") });
