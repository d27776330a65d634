import Select from "react-select";
import AsyncSelect from "react-select/async";
import { OPTIONS, search, show } from "./shared.js";

const onChange = (chosen) => say(`Chose ${[chosen].flat().map(({ value }) => value)}.`);

show(
  <>
    <Select aria-label="Plain" options={OPTIONS} defaultValue={OPTIONS[0]} isSearchable={false} onChange={onChange} />
    <AsyncSelect aria-label="Searching" loadOptions={search} onChange={onChange} />
    <Select aria-label="Several" options={OPTIONS} isMulti onChange={onChange} />
  </>,
);
