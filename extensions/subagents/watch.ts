import type { AgentSession, AgentSessionEvent } from "@earendil-works/pi-coding-agent";
import type { Charge } from "#core/charges";
import { joinCutReplies } from "#core/reply-text";
import { DEFAULT_LIMITS, idleTimeoutSeconds } from "./settings.ts";
import { describeCall, describeMessage } from "./transcript.ts";
import type { AgentTree, Child } from "./tree.ts";

/** The idle timeout is counted in this many steps, so that a wait that ends late in one does not count. */
const IDLE_STEPS = 10;

type Spend = Omit<Charge, "kind">;

/** Follows a child's session from outside: its transcript, activity, cost and signs of life. Returns the way to stop. */
export function watch(tree: AgentTree, child: Child, session: AgentSession): () => void {
  const { job } = child;
  const { family } = tree;
  const idleSeconds = family.settings.get(idleTimeoutSeconds) ?? DEFAULT_LIMITS.idleSeconds;
  const abort = (): void => void session.abort();
  const wholeText = joinCutReplies();
  let quietSteps = 0;
  let callsUnderWay = 0;

  function isWaiting(): boolean {
    if (!child.slot.isHeld() || family.holds.has(job.id)) return true;
    return (
      callsUnderWay > 0 && (family.dialogs.isOpen() || family.jobs.active().some(({ parent }) => parent === job.id))
    );
  }
  function countIdle(): void {
    quietSteps = isWaiting() ? 0 : quietSteps + 1;
    if (quietSteps <= IDLE_STEPS) return;
    const message = `It showed no sign of life for ${idleSeconds} s (${idleTimeoutSeconds.key}).`;
    child.failure ??= { cause: "idle", message };
    abort();
  }

  const unsubscribe = session.subscribe((event) => {
    quietSteps = 0;
    const spend = spendOf(event, session);
    if (spend) book(tree, child, spend);
    if (event.type === "turn_start") job.report({ activity: "Thinking" });
    else if (event.type === "auto_retry_start") job.report({ activity: `Retrying: ${event.errorMessage}` });
    else if (event.type === "tool_execution_end") callsUnderWay--;
    else if (event.type === "tool_execution_start") {
      callsUnderWay++;
      child.toolCalls++;
      job.report({ activity: describeCall(event.toolName, event.args) });
    } else if (event.type === "message_end") {
      job.log.append(describeMessage(event.message));
      const { text, continues } = wholeText(event.message);
      if (continues) child.texts.pop();
      if (text.trim()) child.texts.push(text.trim());
    }
  });
  const timer = idleSeconds > 0 ? setInterval(countIdle, (idleSeconds * 1000) / IDLE_STEPS) : undefined;
  job.signal.addEventListener("abort", abort);

  return () => {
    unsubscribe();
    clearInterval(timer);
    job.signal.removeEventListener("abort", abort);
  };
}

/** Replies, side calls and compactions. A descendant's spend never enters this session, so nothing counts twice. */
function spendOf(event: AgentSessionEvent, { model }: AgentSession): Spend | undefined {
  if (event.type === "entry_appended") return event.entry.type === "usage" ? event.entry : undefined;
  const source = event.type === "message_end" ? event.message : event.type === "compaction_end" && event.result;
  if (!source || !("usage" in source) || !source.usage) return undefined;
  return "provider" in source
    ? source
    : { provider: model?.provider ?? "", model: model?.id ?? "", usage: source.usage };
}

/** Books straight to the main session, where the footer, the result and the budget all read it. */
function book(tree: AgentTree, child: Child, { provider, model, usage }: Spend): void {
  const tokens = usage.input + usage.output + usage.cacheRead + usage.cacheWrite;
  if (tokens === 0) return;
  const [outputTokens, cost] = [usage.output, usage.cost.total];
  const { family, main, totals } = tree;
  const { id } = child.job;
  if (family.mainContext()) main?.core.pi.appendUsage({ kind: "subagent", provider, model, usage, note: id });
  totals.cost += cost;
  const shown = family.jobs.get(id)?.progress;
  child.job.report({ tokens: (shown?.tokens ?? 0) + tokens, cost: (shown?.cost ?? 0) + cost });
  for (let agent: Child | undefined = child; agent; agent = agent.parent.child) {
    const sum = agent.usage;
    agent.usage = { tokens: sum.tokens + tokens, outputTokens: sum.outputTokens + outputTokens, cost: sum.cost + cost };
    agent.request.onUsage?.({ tokens, outputTokens, cost });
  }
}
