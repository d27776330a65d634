import Select from "antd/es/select";
import { OPTIONS, show } from "./shared.js";

const shared = { style: { width: 200 }, options: OPTIONS, onChange: (value) => say(`Chose ${value}.`) };
const towns = Array.from({ length: 40 }, (_, index) => ({ label: `Town ${index}`, value: `town${index}` }));

show(
  <>
    <Select {...shared} aria-label="Plain" defaultValue="id0" />
    <Select {...shared} aria-label="Searching" showSearch={{ optionFilterProp: "label" }} />
    <Select {...shared} aria-label="Several" mode="multiple" defaultValue={["id0"]} />
    <Select {...shared} aria-label="Long" options={towns} />
  </>,
);
