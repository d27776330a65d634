import Autocomplete from "@mui/material/Autocomplete";
import MenuItem from "@mui/material/MenuItem";
import TextField from "@mui/material/TextField";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DateField } from "@mui/x-date-pickers/DateField";
import { DateTimeField } from "@mui/x-date-pickers/DateTimeField";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import dayjs from "dayjs";
import { useState } from "react";
import { OPTIONS, search, show } from "./shared.js";

const items = OPTIONS.map(({ label, value }) => <MenuItem key={value} value={value}>{label}</MenuItem>);
const sayChoice = (event) => say(`Chose ${event.target.value}.`);
const sayDate = (date) => say(`Set ${date?.format("YYYY-MM-DD HH:mm") ?? "nothing"}.`);

function Searching() {
  const [options, setOptions] = useState([]);
  return (
    <Autocomplete
      options={options}
      onInputChange={async (_, typed) => setOptions(typed ? await search(typed) : [])}
      onChange={(_, option) => say(`Chose ${option?.value}.`)}
      renderInput={(props) => <TextField {...props} label="Searching" />}
    />
  );
}

show(
  <LocalizationProvider dateAdapter={AdapterDayjs}>
    <TextField select label="Plain" defaultValue="id0" onChange={sayChoice}>{items}</TextField>
    <TextField select label="Several" defaultValue={["id0"]} slotProps={{ select: { multiple: true } }} onChange={sayChoice}>{items}</TextField>
    <Searching />
    <DateField label="Start" format="DD.MM.YYYY" defaultValue={dayjs("2030-02-03")} onChange={sayDate} />
    <DateTimeField label="Moment" onChange={sayDate} />
  </LocalizationProvider>,
);
