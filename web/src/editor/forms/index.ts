export { Form } from "./Form";
export { NodePicker } from "./NodePicker";
export type { FormProps } from "./props";
export { childSlots } from "./schema";
export { useHasUnapplied } from "./unapplied";
