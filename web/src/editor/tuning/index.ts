export { CurveEditor } from "./CurveEditor";
export type { TuningProps } from "./props";
export { Sandbox } from "./Sandbox";
export { Sweep } from "./Sweep";
export { useFinishedText } from "./useFinishedText";
export { WhatIf } from "./WhatIf";
