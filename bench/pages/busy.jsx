// A fixed amount of rendering, timers, requests and logging. The server says when, so that a tab with nothing
// attached can run it too.

import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const ROWS = Array.from({ length: 200 }, (_, row) => row);
let update, committed;
let step = 0;

function Quote({ row, tick }) {
  const price = (row * 31 + tick * 17) % 1000;
  return (
    <tr className={price % 2 ? "up" : "down"}>
      <td>Share {row}</td>
      <td>{price}</td>
      <td><button onClick={() => update(0)}>Watch</button></td>
    </tr>
  );
}

function Board() {
  const [tick, setTick] = useState(0);
  update = setTick;
  useEffect(() => committed?.(), [tick]);
  return <table><tbody>{ROWS.map((row) => <Quote key={row} row={row} tick={tick} />)}</tbody></table>;
}

async function work() {
  step++;
  await new Promise((resolve) => {
    committed = resolve;
    update((tick) => tick + 1);
  });
  // Lays out every update, so that the work does not depend on when a frame falls.
  document.body.offsetHeight;
  if (step % 5 === 0) await new Promise((resolve) => setTimeout(resolve));
  if (step % 10 === 0) console.log("tick", step);
  if (step % 20 === 0) await (await fetch("/api/save", { method: "POST", body: "{}" })).json();
}

// Painting would go on after the turn, and fall in the next page's time.
document.body.style.visibility = "hidden";
createRoot(document.getElementById("root")).render(<Board />);
const turns = new WebSocket(`ws://${location.host}/turns${location.search}`);
turns.onmessage = async () => {
  const began = performance.now();
  await work();
  turns.send(performance.now() - began);
};
