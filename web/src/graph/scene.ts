/** What every box and arrow needs besides its place. It changes without a new layout. */

import { createContext, type ReactNode } from "react";
import type { Box } from "./boxes";
import { type Lights, lightsOf } from "./lights";

export interface Scene {
  lights: Lights;
  selected: string | null;
  select(id: string | null): void;
  toggle(id: string): void;
  /** More attributes for whatever stands for a part or a transition. */
  attributes?(id: string): Record<string, string | boolean | undefined>;
  /** What else to draw on a box. */
  overlay?(box: Box): ReactNode;
}

export const SceneContext = createContext<Scene>({
  lights: lightsOf(null),
  selected: null,
  select() {},
  toggle() {},
});
