import * as Select from "@radix-ui/react-select";
import { OPTIONS, show } from "./shared.js";

show(
  <Select.Root defaultValue="id0" onValueChange={(value) => say(`Chose ${value}.`)}>
    <Select.Trigger aria-label="Plain"><Select.Value /></Select.Trigger>
    <Select.Portal>
      <Select.Content style={{ background: "white" }}>
        <Select.Viewport>
          {OPTIONS.map(({ label, value }) => <Select.Item key={value} value={value}><Select.ItemText>{label}</Select.ItemText></Select.Item>)}
        </Select.Viewport>
      </Select.Content>
    </Select.Portal>
  </Select.Root>,
);
