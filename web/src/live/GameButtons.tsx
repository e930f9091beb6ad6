import type { Agent } from "../api";
import { Icon, IconButton } from "../ui/Icon";
import type { Game } from "./useGame";

interface Props {
  game: Game;
  agent: Agent | null;
  onVisit(agent: number, tick: number): void;
}

/** Pause and step, what paused the game, and what else has happened to it. */
export function GameButtons({ game, agent, onVisit }: Props) {
  const error = game.errors.at(-1);
  const departure = game.departed.find((each) => each.agent === agent?.id);
  return (
    <>
      <button
        type="button"
        className="button game-toggle"
        title="Pause or resume the game (P)"
        onClick={game.toggle}
      >
        <Icon name={game.paused ? "play" : "pause"} />
        {game.paused ? "Resume" : "Pause"}
      </button>
      <button type="button" className="button" title="Run one tick, and pause (N)" onClick={game.step}>
        <Icon name="step" />
        Step
      </button>
      {game.hit && (
        <p className="game-hit" role="alert">
          <Icon name="breakpoint" />
          <span className="clip">{game.hit.text}</span>
        </p>
      )}
      {error && (
        <p className="game-hit" role="alert">
          <button
            type="button"
            className="clip"
            title={error.text}
            onClick={() => onVisit(error.agent, error.tick)}
          >
            {error.text}
            {game.errors.length > 1 && ` (and ${game.errors.length - 1} more under Control)`}
          </button>
          <IconButton
            icon="close"
            label="Clear the errors"
            onClick={() => game.attempt({ do: "clear_errors" })}
          />
        </p>
      )}
      {agent && departure && (
        <p className="top-alert clip" role="alert" data-tone="warning">
          {departure.restarted_at === null
            ? `${agent.name} has left the game.`
            : `The game restarted on tick ${departure.restarted_at}. ${agent.name} is from before that.`}
        </p>
      )}
      {game.fault && (
        <p className="top-alert clip" role="alert" data-tone="danger">
          {game.fault}
        </p>
      )}
    </>
  );
}
