import { closestCenter, DndContext, PointerSensor, useSensor, useSensors } from "@dnd-kit/core";
import { arrayMove, SortableContext, useSortable } from "@dnd-kit/sortable";
import { useState } from "react";
import { FRUIT, show } from "./shared.js";

function Row({ id }) {
  for (const end = performance.now() + 10; performance.now() < end; ); // As on a loaded machine.
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id });
  return (
    <li ref={setNodeRef} style={{ transform: transform && `translateY(${transform.y}px)`, transition, padding: 12 }}>
      <button {...attributes} {...listeners}>{id}</button>
    </li>
  );
}

function List() {
  const [ids, setIds] = useState(FRUIT);
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint: { delay: 150, tolerance: 5 } }));
  function drop({ active, over }) {
    const order = arrayMove(ids, ids.indexOf(active.id), ids.indexOf(over.id));
    setIds(order);
    say(`Order: ${order}.`);
  }
  return (
    <DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={drop}>
      <SortableContext items={ids}><ul>{ids.map((id) => <Row key={id} id={id} />)}</ul></SortableContext>
    </DndContext>
  );
}

show(<List />);
