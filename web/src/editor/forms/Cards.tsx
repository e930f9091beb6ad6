/** The items of a list or a mapping, each of which opens, moves and can be removed. */

import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Icon } from "../../ui/Icon";
import type { Edit } from "../api";
import { useForm } from "./context";
import { Faults } from "./Faults";
import { type About, Group } from "./Row";
import { faultsBeside, type Slot } from "./slots";
import { moved } from "./usePendingEdits";

export interface Card {
  slot: Slot;
  /** What its buttons are called after. */
  name: string;
  title?: ReactNode;
  /** Shown while it is closed. */
  summary?: string;
  body?: ReactNode;
  startsOpen?: boolean;
  /** Whether it has a form of its own, which gives its faults in full. */
  isElsewhere?: boolean;
  removal?: Edit;
}

interface Props {
  slot: Slot;
  about: About;
  cards: Card[];
  /** The control that adds an item. It makes its edit through `add`, so that the new card gets the focus. */
  adder(add: (edit: Edit) => void): ReactNode;
}

let lastId = 0;

export function Cards({ slot, about, cards, adder }: Props) {
  const { edit } = useForm();
  // Items have no identity in the asset. These keep a card's focus and openness with it as it moves.
  const [kept, keep] = useState<number[]>([]);
  const ids = cards.map((_, index) => kept[index] ?? ++lastId);
  if (ids.length !== kept.length) keep(ids);
  const [added, setAdded] = useState(0);
  const dragged = useRef<number | null>(null);

  function move(from: number, to: number) {
    const card = cards[from];
    if (!card || !cards[to] || from === to) return;
    keep(moved(ids, from, to));
    edit({ do: "move", at: card.slot.address, index: to });
  }

  const add = (change: Edit) => {
    setAdded(++lastId);
    keep([...ids, lastId]);
    edit(change);
  };
  const inner = cards.map((card) => card.slot);
  return (
    <Group about={about} faults={faultsBeside(slot, inner)} tool={adder(add)}>
      {cards.length > 0 && (
        <ol>
          {cards.map((card, index) => (
            <CardView
              key={ids[index]}
              card={card}
              isNew={ids[index] === added}
              canMove={[index > 0, index < cards.length - 1]}
              onMove={(step) => move(index, index + step)}
              dragging={{
                start: () => (dragged.current = index),
                end: () => (dragged.current = null),
                isOurs: () => dragged.current !== null,
                drop: () => move(dragged.current ?? index, index),
              }}
              onRemove={() => {
                keep(ids.toSpliced(index, 1));
                edit(card.removal ?? card.slot.erase());
              }}
            />
          ))}
        </ol>
      )}
    </Group>
  );
}

interface CardProps {
  card: Card;
  isNew: boolean;
  canMove: [boolean, boolean];
  onMove(step: number): void;
  onRemove(): void;
  dragging: { start(): void; end(): void; isOurs(): boolean; drop(): void };
}

function CardView({ card, isNew, canMove, onMove, onRemove, dragging }: CardProps) {
  const { slot, name, title, summary, body } = card;
  const [wantsOpen, setOpen] = useState(isNew || card.startsOpen);
  const isOpen = Boolean(wantsOpen && body);
  const element = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    const fields = ".form-card-body :is(input, select, textarea)";
    if (isNew) element.current?.querySelector<HTMLElement>(`:scope > ${fields}`)?.focus();
  }, [isNew]);

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step || !event.altKey || !canMove.includes(true)) return;
    event.preventDefault();
    event.stopPropagation();
    onMove(step);
  }

  function remove() {
    // The keyboard stays in this list.
    const group = element.current?.closest("section");
    group?.querySelector<HTMLElement>(":scope > .form-add > :first-child")?.focus({ preventScroll: true });
    onRemove();
  }

  const mover = (step: number, label: string) => (
    <button
      type="button"
      className="icon-button form-move"
      tabIndex={-1}
      aria-label={`Move ${name} ${label}`}
      title={`Move ${label} (Alt+${step < 0 ? "Up" : "Down"})`}
      disabled={!canMove[step < 0 ? 0 : 1]}
      onClick={() => onMove(step)}
    >
      <Icon name={step < 0 ? "back" : "forward"} />
    </button>
  );
  return (
    <li
      ref={element}
      className="form-card"
      data-faulty={slot.faults.length > 0}
      onKeyDown={onKeyDown}
      onDragOver={(event) => dragging.isOurs() && event.preventDefault()}
      onDrop={() => dragging.isOurs() && dragging.drop()}
    >
      <div className="form-card-head">
        <button
          type="button"
          className="form-opener"
          data-wide={!title}
          draggable
          tabIndex={body ? 0 : -1}
          aria-label={title ? `Details of ${name}` : undefined}
          aria-expanded={body ? isOpen : undefined}
          onClick={() => setOpen(!isOpen)}
          onDragStart={({ dataTransfer }) => {
            dataTransfer.setData("application/x-card", name);
            dragging.start();
          }}
          onDragEnd={dragging.end}
        >
          {body ? <Icon name="forward" /> : <span className="form-grip" />}
          {!title && <b className="clip">{name}</b>}
          {!title && !isOpen && <span className="clip grow dim">{summary}</span>}
        </button>
        {title}
        {title && (
          <span className="clip grow dim" title={summary}>
            {!isOpen && summary}
          </span>
        )}
        {card.isElsewhere && slot.faults.length > 0 && (
          <span
            className="tag"
            data-tone="danger"
            title={slot.faults.map(({ message }) => message).join("\n")}
          >
            {slot.faults.length}
          </span>
        )}
        <span className="form-tools">
          {canMove.includes(true) && mover(-1, "up")}
          {canMove.includes(true) && mover(1, "down")}
          <button
            type="button"
            className="icon-button"
            aria-label={`Remove ${name}`}
            title="Remove"
            onClick={remove}
          >
            <Icon name="close" />
          </button>
        </span>
      </div>
      {isOpen ? (
        <div className="form-card-body">{body}</div>
      ) : (
        !card.isElsewhere && <Faults faults={slot.faults} />
      )}
    </li>
  );
}
