/** The small box beside the selection that asks for a name, a choice or a kind of node. */

import { type KeyboardEvent, useId, useLayoutEffect, useRef, useState } from "react";
import { keyName } from "../app/shortcuts";
import { clamp } from "../numbers";
import type { Choice, CommandContext, Point, PromptRequest } from "./commands/context";
import { NodePicker } from "./forms";

const MOST_CHOICES = 100;
const MARGIN = 8;

interface Props<Wants extends PromptRequest["wants"] = PromptRequest["wants"]> {
  request: Extract<PromptRequest, { wants: Wants }>;
  onClose(): void;
}

function besideSelection(): Point {
  const canvas = document.querySelector("[aria-label=Canvas]")?.getBoundingClientRect() ?? new DOMRect();
  const picked = document.querySelector(".graph-panel [data-picked=true]:not(g)")?.getBoundingClientRect();
  if (!picked) return { x: canvas.left + canvas.width / 2 - 150, y: canvas.top + 90 };
  const y = picked.top + Math.min(picked.height, 60) + 6;
  return { x: clamp(picked.left, canvas.left, canvas.right), y: clamp(y, canvas.top, canvas.bottom) };
}

export function Prompt({ context, request, onClose }: Props & { context: CommandContext }) {
  const box = useRef<HTMLDivElement>(null);
  const [at, setAt] = useState(() => request.at ?? besideSelection());
  useLayoutEffect(() => {
    const { width, height } = box.current?.getBoundingClientRect() ?? new DOMRect();
    setAt(({ x, y }) => ({
      x: clamp(x, 0, innerWidth - width - MARGIN),
      y: clamp(y, 0, innerHeight - height - MARGIN),
    }));
  }, []);
  return (
    <div
      ref={box}
      className="editor-popover"
      role="dialog"
      aria-label={request.title}
      style={{ left: at.x, top: at.y }}
      onBlur={() => document.hasFocus() && onClose()}
      onMouseDown={(event) => event.target instanceof HTMLInputElement || event.preventDefault()}
      onKeyDown={({ key }) => key === "Escape" && onClose()}
    >
      <h2 className="section">{request.title}</h2>
      {request.wants === "name" ? (
        <Name request={request} onClose={onClose} />
      ) : request.wants === "choice" ? (
        <Choices request={request} onClose={onClose} />
      ) : (
        <NodePicker
          autoFocus
          label="An action, or a kind of node"
          vocabulary={context.vocabulary}
          view={context.store.now.view}
          isStep={request.isStep}
          onPick={(node) => {
            onClose();
            request.answer(node);
          }}
        />
      )}
    </div>
  );
}

function focusAndSelect(input: HTMLInputElement | null) {
  input?.focus();
  input?.select();
}

/** The key is used up, or it would also press whatever gets the focus next. */
function confirms(event: KeyboardEvent): boolean {
  if (event.key !== "Enter" || event.nativeEvent.isComposing) return false;
  event.preventDefault();
  return true;
}

function Name({ request: { initial = "", taken, answer }, onClose }: Props<"name">) {
  const [typed, setTyped] = useState(initial);
  const name = typed.trim();
  const isTaken = taken.includes(name);

  function confirm() {
    if (!name || isTaken) return;
    onClose();
    answer(name);
  }

  return (
    <>
      <div className="editor-name">
        <input
          ref={focusAndSelect}
          className="grow"
          aria-label="Name"
          aria-invalid={isTaken}
          placeholder="Type a name, and press Enter"
          spellCheck={false}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={(event) => confirms(event) && confirm()}
        />
        <button type="button" className="button" tabIndex={-1} disabled={!name || isTaken} onClick={confirm}>
          OK
        </button>
      </div>
      {isTaken && <p role="alert">There is already a "{name}" here.</p>}
    </>
  );
}

/** Those that hold every word. An exact label comes first, then one that begins so. */
function matching(choices: Choice[], typed: string): Choice[] {
  const text = typed.trim().toLowerCase();
  const holds = ({ label, detail }: Choice) =>
    text.split(/\s+/).every((word) => `${label} ${detail ?? ""}`.toLowerCase().includes(word));
  const rank = ({ label }: Choice) => {
    const lower = label.toLowerCase();
    return Number(lower !== text) + Number(!lower.startsWith(text)) + Number(!lower.includes(text));
  };
  return choices
    .filter(holds)
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_CHOICES);
}

function Choices({ request, onClose }: Props<"choice">) {
  const id = useId();
  const [typed, setTyped] = useState("");
  const [at, setAt] = useState(0);
  const choices = matching(request.choices, typed);

  function take(choice: Choice | undefined) {
    if (!choice) return;
    onClose();
    choice.take();
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (confirms(event)) take(choices[at]);
    if (!step || !choices.length) return;
    event.preventDefault();
    const next = (at + step + choices.length) % choices.length;
    setAt(next);
    document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
  }

  return (
    <>
      <input
        ref={focusAndSelect}
        role="combobox"
        aria-label="Search"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={`${id}-${at}`}
        placeholder="Search"
        spellCheck={false}
        value={typed}
        onChange={({ target }) => {
          setTyped(target.value);
          setAt(0);
        }}
        onKeyDown={onKeyDown}
      />
      <div id={id} role="listbox" className="editor-choices">
        {choices.map((choice, index) => (
          <button
            type="button"
            key={request.choices.indexOf(choice)}
            id={`${id}-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === at}
            data-parted={index > 0 && choice.group !== choices[index - 1]?.group}
            title={choice.detail}
            onClick={() => take(choice)}
          >
            <span>{choice.label}</span>
            <span className="clip grow faint">{choice.detail}</span>
            {choice.keys?.map((key) => (
              <kbd key={key}>{keyName(key)}</kbd>
            ))}
          </button>
        ))}
      </div>
      {!choices.length && <p className="faint">Nothing matches.</p>}
    </>
  );
}
