import { getKeybindings, type KeyId } from "@earendil-works/pi-tui";

const CYCLE_KEYS: readonly KeyId[] = ["shift+tab", "ctrl+q"];

/** The keys that cycle the permission mode: those that are not bound to one of pi's actions. */
export function modeKeys(): KeyId[] {
  return CYCLE_KEYS.filter(isFreeKey);
}

export function isFreeKey(key: KeyId): boolean {
  return !Object.values(getKeybindings().getResolvedBindings()).flat().includes(key);
}
