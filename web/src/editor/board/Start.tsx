/** What the canvas shows while the asset has no root. */

import { keyName } from "../../app/shortcuts";
import { Icon, type IconName } from "../../graph/Icon";
import { ADD_BEHAVIOR, ADD_NODE, ADD_STATE } from "../commands/adding";
import { type Command, type CommandContext, perform } from "../commands/context";

const CHOICES: [string, string, IconName, Command][] = [
  ["State machine", "States, with transitions between them", "machine", ADD_STATE],
  ["Utility selector", "Behaviors, of which the best score runs", "bars", ADD_BEHAVIOR],
  ["Behavior tree", "Selectors, sequences and actions", "sequence", ADD_NODE],
];

export function Start({ context }: { context: CommandContext }) {
  return (
    <div className="notice">
      <strong>How does this character decide?</strong>
      <div className="editor-start">
        {CHOICES.map(([name, about, icon, command]) => (
          <button type="button" key={name} onClick={() => perform(context, command)}>
            <Icon name={icon} />
            <b>{name}</b>
            {about}
            <kbd>{keyName(command.keys[0] ?? "")}</kbd>
          </button>
        ))}
      </div>
      <p>Any of them can hold the others later.</p>
    </div>
  );
}
