import { isObject, type JsonObject, parseJson } from "#core/json";

interface Call {
  readonly index: number;
  /** As the server sent it. */
  id: string;
  name: string;
  text: string;
  /** The name has come again since the arguments began. */
  isRenamed: boolean;
}

/**
 * pi tells the calls of a Chat Completions stream apart by `index`, then by id. Some servers give every call the same
 * one, or none. The result renumbers each chunk of one reply in place, before pi reads it.
 */
export function separateCalls(): (chunk: unknown) => void {
  const calls: Call[] = [];
  const open = new Map<unknown, Call>();

  function renumber(delta: JsonObject): void {
    const body = [delta.function, delta.custom].find(isObject) ?? {};
    const [id, name] = [stringOf(delta.id), stringOf(body.name)];
    // Some servers send the arguments parsed.
    if (isObject(body.arguments)) body.arguments = JSON.stringify(body.arguments);
    const sameId = id ? calls.findLast((call) => call.id === id) : undefined;
    let call = open.get(delta.index);
    if (sameId && !name && call?.id !== id) call = sameId;
    // A server that sends a finished call once more must not have it run twice.
    if (
      call?.id &&
      call.id === (id || call.id) &&
      name === call.name &&
      body.arguments === call.text &&
      isWhole(call.text)
    )
      body.arguments = "";
    const text = stringOf(body.arguments);
    if (!call || startsAnother(call, id, name, text)) {
      const previous = call;
      call = { index: calls.length, id, name: name || (previous?.name ?? ""), text: "", isRenamed: false };
      calls.push(call);
      if (call.name) body.name = call.name;
      if (sameId) delta.id = `${id}_${call.index}`;
    } else if (call.id) delete delta.id;
    call.isRenamed ||= name !== "" && call.text !== "";
    call.id ||= id;
    call.name ||= name;
    call.text += text;
    open.set(delta.index, call);
    delta.index = call.index;
  }

  return (chunk) => {
    const [choice] = isObject(chunk) && Array.isArray(chunk.choices) ? chunk.choices : [];
    const deltas: unknown = choice?.delta?.tool_calls;
    if (Array.isArray(deltas)) for (const delta of deltas) if (isObject(delta)) renumber(delta);
  };
}

/** Other servers repeat the name, or make up an id, in every chunk of one call. So neither alone starts a call. */
function startsAnother(call: Call, id: string, name: string, text: string): boolean {
  const isOther = name !== "" && call.name !== "" && name !== call.name;
  if (isOther) return true;
  if (name && id && call.id && id !== call.id)
    return isWhole(call.text) || (call.text === "" && (!text || isWhole(text)));
  return (name !== "" || call.isRenamed) && text.trimStart().startsWith("{") && isWhole(call.text);
}

function isWhole(json: string): boolean {
  return json.trimEnd().endsWith("}") && isObject(parseJson(json));
}

function stringOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}
