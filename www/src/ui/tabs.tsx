import "./tabs.css";

export function Tabs(props: {
  label: string;
  names: string[];
  current: string;
  onPick(name: string): void;
}) {
  return (
    <fieldset class="tabs" aria-label={props.label}>
      {props.names.map((name) => (
        <button
          key={name}
          type="button"
          aria-pressed={name === props.current}
          onClick={() => props.onPick(name)}
        >
          {name}
        </button>
      ))}
    </fieldset>
  );
}
