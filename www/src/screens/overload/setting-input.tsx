import type { Control } from "#engine";

export function SettingInput({
  control,
  value,
  onChange,
}: {
  control: Control;
  value: number;
  onChange(value: number): void;
}) {
  const { label, unit, min, max, step, options } = control;
  return options.length > 0 ? (
    <label class="setting">
      {label}
      <select value={value} onChange={(event) => onChange(Number(event.currentTarget.value))}>
        {options.map((option, index) => (
          <option key={option} value={index}>
            {option}
          </option>
        ))}
      </select>
    </label>
  ) : (
    <label class="setting">
      {label}
      <b>
        {value.toLocaleString("en")}
        {unit.startsWith("%") ? unit : ` ${unit}`}
      </b>
      <input
        type="range"
        {...{ min, max, step, value }}
        onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
      />
    </label>
  );
}
