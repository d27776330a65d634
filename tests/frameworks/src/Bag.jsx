import { useState } from "react";
import { useBagStore, useDraftStore } from "./stores.js";

export function Bag({ owner }) {
  const count = useBagStore((bag) => bag.goods.length);
  const put = useBagStore((bag) => bag.put);
  const [padding, setPadding] = useState(0);
  const blink = () => [true, false].forEach((busy) => useBagStore.setState({ busy }));
  return (
    <section aria-label={`Bag of ${owner}`}>
      <p>Holding {count + padding}</p>
      <button onClick={() => put("pear")}>Put</button>
      <button onClick={() => setPadding(padding + 1)}>Pretend</button>
      <button onClick={blink}>Blink</button>
      <button onClick={() => useDraftStore.setState({ draft: "kept" })}>Keep draft</button>
      {padding ? (
        <em>Padded</em>
      ) : (
        <em>Honest</em>
      )}
    </section>
  );
}
