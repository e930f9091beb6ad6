import type { CSSProperties } from "react";
import type { Consideration, Part, Reading } from "../api";
import { GuardSign } from "../graph/GuardSign";
import { setting } from "../graph/parts";
import { brief, pairs } from "../words";
import { Curve } from "./Curve";
import { type Entry, scoreInWords, whyOut } from "./ranking";

/** How one candidate came by its score. */
export function Considerations({ entry, selector }: { entry: Entry; selector: Part }) {
  const { behavior, candidate } = entry;
  const when = setting(behavior, "when");
  const counted = behavior.considerations.filter(({ role }) => role !== "filter").length;
  const combine = setting(behavior, "combine") ?? setting(selector, "combine") ?? "compensated";
  const weight = setting(behavior, "weight") ?? "1";
  const scores =
    counted > 1
      ? ` × ${combine === "compensated" ? "compensated product" : combine} of ${counted}`
      : counted
        ? " × its score"
        : "";
  const settings = behavior.details.filter((line) => !/^(when|weight|combine):/.test(line));
  const reads = pairs(candidate?.reads ?? {});
  return (
    <section
      className="utility-details"
      aria-label="Considerations"
      style={{ "--series": entry.color } as CSSProperties}
    >
      <header>
        <h3 className="utility-name">
          <b>{behavior.name}</b> <small>{candidate?.target != null && brief(candidate.target)}</small>
        </h3>
        {!whyOut(entry) && <strong>{scoreInWords(entry.total)}</strong>}
      </header>
      <p className="dim">{whyOut(entry) ?? `weight ${weight}${scores}`}</p>
      {when !== undefined && (
        <p className="utility-guard">
          <GuardSign
            verdict={{ state: !candidate ? "idle" : candidate.veto === "when" ? "false" : "true" }}
          />
          <code>when {when}</code>
        </p>
      )}
      {behavior.considerations.map((consideration, place) => (
        <Card
          // biome-ignore lint/suspicious/noArrayIndexKey: names may repeat, and the order never changes
          key={place}
          consideration={consideration}
          reading={candidate?.considerations[place] ?? null}
        />
      ))}
      {reads && <p className="utility-note">Read {reads}</p>}
      {settings.length > 0 && <p className="utility-note">{settings.join(" · ")}</p>}
    </section>
  );
}

function Card({ consideration, reading }: { consideration: Consideration; reading: Reading | null }) {
  const { name, value, role, curve } = consideration;
  const isVeto = role !== "score" && reading?.score === 0;
  return (
    <article className="utility-card" aria-label={name} data-reached={reading !== null}>
      <Curve consideration={consideration} reading={reading} />
      <div className="grow">
        <header>
          <b className="clip grow" title={name}>
            {name}
          </b>
          {role !== "score" && (
            <span className="tag" data-tone={isVeto ? "danger" : "plain"}>
              {isVeto ? "veto" : "filter"}
            </span>
          )}
          {reading?.score === null && (
            <span className="tag" data-tone="warning">
              invalid
            </span>
          )}
          {reading?.clamped && (
            <span
              className="tag"
              data-tone="warning"
              title="Its value is outside its range, and counts as the nearer end"
            >
              clamped
            </span>
          )}
          {reading?.score != null && <strong>{scoreInWords(reading.score)}</strong>}
        </header>
        <code>
          {value}
          {reading && <b> = {brief(reading.raw)}</b>}
        </code>
        <p className="dim">{placeInRange(consideration, reading)}</p>
        <p className="faint clip" title={curve}>
          {curve}
        </p>
      </div>
    </article>
  );
}

/** "0.56 of the range 0 to max_health (100)". */
function placeInRange(consideration: Consideration, reading: Reading | null): string {
  const [min, max] = (["min", "max"] as const).map((end) => {
    const written = consideration[end];
    return Number.isNaN(Number(written)) && reading?.[end] != null
      ? `${written} (${brief(reading[end])})`
      : written;
  });
  const range = `the range ${min} to ${max}`;
  if (!reading) return "not reached";
  if (reading.normalized === null) return `invalid for ${range}`;
  if (reading.clamped)
    return `outside ${range}, so it counts as ${brief(reading[reading.normalized ? "max" : "min"])}`;
  return `${reading.normalized.toFixed(2)} of ${range}`;
}
