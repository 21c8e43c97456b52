import type { ExtensionAPI, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import type { Limit } from "#core/approval";
import { installSharedTranscript } from "#core/claude-transcript/index";
import { createTrust } from "#core/config/trust";
import { createCore } from "#core/core";
import { createFamily } from "#core/family";
import type { Host } from "#core/host";
import { warnOfSharedToolNames } from "#core/loaded-extensions";
import { installPipeline, type Perform } from "#core/pipeline";
import { unlessVerbatim } from "#core/prompts";
import type { Profile } from "#core/session";
import { askQuestions } from "./ask-user/ask.ts";
import { installAskUser } from "./ask-user/index.ts";
import { createBlocks, installAutoMode } from "./auto-mode/index.ts";
import { installExit } from "./background/ending.ts";
import { type Handover, installBackground } from "./background/index.ts";
import { installBtw } from "./btw/index.ts";
import { createBudget, installBudget } from "./budget/index.ts";
import { installCompaction } from "./compaction/index.ts";
import { installDialects } from "./dialects/index.ts";
import { installDoctor } from "./doctor/index.ts";
import { type EditorMemory, installEditor } from "./editor/index.ts";
import { type EffortChoice, installEffort } from "./effort/index.ts";
import { createOutages, installFailover } from "./failover/index.ts";
import { CHECKS, TRUST_SOURCES } from "./features.ts";
import { installFiles } from "./files/index.ts";
import { connectByKey, installFirstRun } from "./first-run/index.ts";
import { installGateways } from "./gateways/index.ts";
import { installHandoff } from "./handoff/index.ts";
import { createAttachments } from "./hooks/attached.ts";
import { installHooks } from "./hooks/index.ts";
import { createHookRegistry } from "./hooks/registry.ts";
import { inboxGuard } from "./inbox/guard.ts";
import { installInstructions } from "./instructions/index.ts";
import type { Snapshots } from "./instructions/surroundings.ts";
import { installLocalServers } from "./local-servers/index.ts";
import { installLsp } from "./lsp/index.ts";
import { createLanguageServers } from "./lsp/pool.ts";
import { withAgentServers } from "./mcp/agent-servers.ts";
import { installMcp } from "./mcp/index.ts";
import { createServers } from "./mcp/servers.ts";
import { folderLister } from "./mentions/folder.ts";
import { attachMentions } from "./mentions/index.ts";
import { installModelChoice, type ModelChoice } from "./models/choice.ts";
import { installModels } from "./models/index.ts";
import { installNotebook, notebookView } from "./notebook/index.ts";
import { createGate, createGateMemory } from "./permissions/gate.ts";
import { connectionJudge, installPermissions } from "./permissions/index.ts";
import { stricterMode } from "./permissions/modes.ts";
import { createPolicyView } from "./permissions/policy-view.ts";
import { installTrust } from "./permissions/trust.ts";
import { installPickers } from "./pickers/index.ts";
import { runPlanCommand } from "./plan-mode/command.ts";
import { installPlanMode } from "./plan-mode/index.ts";
import { createPlugins, installPlugins } from "./plugins/index.ts";
import { serversOf } from "./plugins/servers.ts";
import { installPrompt } from "./prompt/index.ts";
import { type GoalMemory, installProof, noEvidence, witness } from "./proof/index.ts";
import { installProvider } from "./provider/index.ts";
import { reachServer } from "./provider/reach.ts";
import { installReplies } from "./replies/index.ts";
import { createCheckpoints } from "./rewind/checkpoints.ts";
import { runDiff } from "./rewind/diff/command.ts";
import { installRewind, lossOf } from "./rewind/index.ts";
import { createSandboxRuntime, installSandbox } from "./sandbox/index.ts";
import { installSessions } from "./sessions/index.ts";
import { pickedUp, startingModes } from "./setup-needs.ts";
import { createShellFunctions } from "./shells/functions.ts";
import { installShells } from "./shells/index.ts";
import { createSkillCatalog, installSkills, ownNames, preloadSkills } from "./skills/index.ts";
import { measureContext } from "./status/commands/context.ts";
import type { Listed } from "./status/commands/help.ts";
import { installStatusCommands } from "./status/commands/index.ts";
import { refuseMistyped } from "./status/commands/mistyped.ts";
import { createSpareCommands } from "./status/commands/spare.ts";
import { yieldCommands } from "./status/commands/yielding.ts";
import { installStatus } from "./status/index.ts";
import { installStyles } from "./styles/index.ts";
import { agentFolders } from "./subagents/catalog.ts";
import { createAgentTree, createMember, installSubagents, limitsOf } from "./subagents/index.ts";
import { findModel } from "./subagents/models.ts";
import { installTasks } from "./tasks/index.ts";
import { installToolSearch } from "./tool-search/index.ts";
import { installTranscript } from "./transcript/index.ts";
import { createWebMemory, installWeb } from "./web/index.ts";
import { installWorkflows } from "./workflows/index.ts";
import { createWorktrees, installWorktrees } from "./worktrees/index.ts";

/**
 * onecode as one pi extension, and the only code that knows every feature. The nesting is the three scopes: what is
 * made here lasts for the process, in the factory for a family, and in `installSession` for one session.
 */
export function compose(host: Host): ExtensionFactory {
  const handover: Handover = { ended: [] };
  const approvals = createTrust(host);
  const gateMemory = createGateMemory();
  const worktrees = createWorktrees(host);
  const effort: EffortChoice = {};
  const modelChoice: ModelChoice = { followsMode: host.options.plansWithOpus };
  const editorMemory: EditorMemory = {};
  const webMemory = createWebMemory();
  const goalMemory: GoalMemory = { goal: host.options.goal };
  const shellFunctions = createShellFunctions(host);
  return (mainPi) => {
    const family = createFamily(host, approvals);
    const gate = createGate(family, gateMemory);
    const isPlanning = (): boolean => gate.mode() === "plan";
    const plugins = createPlugins(family);
    const mcpServers = createServers(family, [() => serversOf(plugins.enabled())], gate.directories);
    const languageServers = createLanguageServers(family, plugins.enabled);
    const skillCatalog = createSkillCatalog(family, plugins.enabled, mainPi, gate.addedDirectories);
    const evidence = noEvidence();
    const checkpoints = createCheckpoints(family, evidence);
    const hookRegistry = createHookRegistry(family, plugins.enabled);
    const snapshots: Snapshots = new Map();
    const familyBudget = createBudget(family);
    const outages = createOutages(family);
    const missingModels = new Set<string>();
    const blocks = createBlocks();
    const sandboxRuntime = createSandboxRuntime(family);
    const agents = createAgentTree(family, {
      installSession,
      stricterMode,
      isolate: worktrees.isolate,
      folders: () => agentFolders(plugins.enabled()),
      preloadSkills: (names) => preloadSkills(family, skillCatalog, names),
    });

    function refreshCatalogs(): void {
      skillCatalog.refresh();
      agents.catalog.refresh();
    }

    /**
     * Each feature is built after those that it needs. Two cycles remain: an agent's session is made by this very
     * function, and a skill's inline command goes through the pipeline that the skills are a step of.
     */
    function installSession(pi: ExtensionAPI, profile: Profile): void {
      const commands = yieldCommands(pi, () => ownNames(host, family.project()));
      const core = createCore(commands.pi, family, profile);

      // Who this session is, and what the rules say to it.
      const member = createMember(core, agents);
      const workingSpace = (): readonly string[] => member.workingSpace;
      const limits = (): Limit[] => limitsOf(member);
      const { aliases } = shellFunctions;
      const view = createPolicyView(core, gate, { childMode: member.child?.mode, workingSpace, limits, aliases });
      const attachments = createAttachments(core, hookRegistry);

      // The screen, the place of work, and what talks to the user.
      const gateways = installGateways(core);
      const status = installStatus(core);
      const pickers = installPickers(core, (ctx, provider) => connectByKey(core, ctx, provider));
      const editor = installEditor(core, editorMemory, pickers);
      const instructions = installInstructions(core, { isHidden: view.isHidden, snapshots });
      const trust = installTrust(core, [...TRUST_SOURCES, instructions.unapproved, skillCatalog.laterTrust]);
      const pluginSteps = installPlugins(core, plugins);
      const worktree = installWorktrees(core, worktrees, { isPlanning, workingSpace });
      installPrompt(core);
      const outputStyles = installStyles(core, plugins.enabled);
      installTranscript(core);
      installSharedTranscript(core);
      const askUser = installAskUser(core, () => hookRegistry.intercepts("ask_user_question"));
      installDoctor(core, CHECKS, plugins.enabled);
      const models = installModels(core, missingModels);

      // The gate, and the commands that it confines.
      const autoMode = installAutoMode(core, blocks, {
        userAnswers: askUser.userAnswers,
        directories: () => gate.directories().map(({ path }) => path),
      });
      const sandbox = installSandbox(core, sandboxRuntime, {
        bounds: view.bounds,
        authorizeConnection: connectionJudge(core, { ...view, gate, automatic: [autoMode.automatic] }),
      });
      const web = installWeb(core, webMemory);
      const shells = installShells(core, { confine: sandbox.confine, listen: web.listen, functions: shellFunctions });
      const background = installBackground(core, handover);
      const tasks = installTasks(core, background.listJobs);
      const permissions = installPermissions(core, {
        ...view,
        gate,
        trust,
        insists: sandbox.insists,
        confines: sandbox.confines,
        lossOf: (call, unlessKept) => lossOf(core, checkpoints, call, unlessKept),
        automatic: [sandbox.automatic, autoMode.automatic],
      });
      const firstRun = installFirstRun(core, {
        ask: (questions, options) => askQuestions(core, questions, options),
        startingModes: () => startingModes(family, gate, sandbox.switchOn),
        pickedUp: () =>
          pickedUp(family, {
            plugins: plugins.enabled(),
            agentFiles: agents.catalog.all().definitions.map(({ source }) => source),
            isHidden: view.isHidden,
          }),
      });
      installPlanMode(core, gate);

      // Tools, and what the model is told about them and the project.
      const subagents = installSubagents(member, agents, {
        modes: gate,
        attachHooks: attachments.attach,
        recall: instructions.recall,
        keepsTo: view.keepsTo,
        isDenied: view.withholds,
        showJobs: background.showJobs,
      });
      const servers = withAgentServers(core, mcpServers, subagents.servers);
      const mcp = installMcp(core, servers, { isWithheld: view.withholds, review: trust.review });
      const toolSearch = installToolSearch(core, {
        isWithheld: (tool) => view.withholds(tool) || subagents.withholds(tool) || web.withholds(tool),
        startsLoaded: (tool, ctx) => subagents.startsLoaded(tool) || models.startsLoaded(tool, ctx),
      });
      installDialects(core, { load: toolSearch.load, resolveWorkdir: shells.resolve });
      const files = installFiles(core, {
        isHidden: view.isHidden,
        mayRead: view.mayRead,
        areReadsWatched: () =>
          subagents.withholds("read") ||
          hookRegistry.forEvent("PreToolUse").some(({ matcher }) => matcher.test("read")),
        hasLanguageServer: (path) => languageServers.lookup(path, core.session.cwd()).kind === "ready",
        shellCwd: shells.cwd,
        view: notebookView,
      });
      installNotebook(files.addChangeTool);
      const lsp = installLsp(core, languageServers, view);

      // Hooks, limits, workflows and commands, which build on all of the above.
      const hooks = installHooks(core, {
        registry: hookRegistry,
        attachments,
        attachable: () => [...skillCatalog.hooks(), ...agents.catalog.hooks()],
        cwd: shells.cwd,
        mode: () => view.policy().mode,
        matchesRule: view.matchesRule,
        denial: view.denial,
        failChild: member.fail,
        findCommand: (name) => (core.host.frontend.supplied?.isVerbatim ? undefined : skillCatalog.find(name)),
        validate: files.guard,
      });
      const stopTurn = installReplies(core, member.fail);
      const budget = installBudget(core, familyBudget, member.fail);
      const compaction = installCompaction(core, stopTurn);
      const localServers = installLocalServers(core, compaction.checkWindow);
      const failover = installFailover(core, outages);
      const provider = installProvider(core);
      const setEffort = installEffort(core, effort);
      const choice = installModelChoice(core, modelChoice, gate);
      const workflows = installWorkflows(core, {
        runAgent: subagents.run,
        typeName: subagents.typeName,
        authorizeAccess: permissions.authorizeAccess,
        plugins: plugins.enabled,
        isUltracode: () => effort.ultracode === true,
      });
      const btw = installBtw(core);
      const proof =
        profile.kind === "main"
          ? installProof(core, goalMemory, evidence, { run: shells.check, isPlanning })
          : undefined;
      const spare = createSpareCommands(core, {
        isSkill: skillCatalog.has,
        editor,
        btw: btw.ask,
        setGoal: (...given) => proof?.command(...given),
        plan: (task) => runPlanCommand(core, gate, task),
        diff: (args, ctx) => runDiff(args, { core, ctx, tracker: checkpoints.started() }),
      });
      const listFolder = folderLister(view);
      const skills = installSkills(core, skillCatalog, {
        listFolder,
        perform: (...call) => perform(...call),
        runAgent: subagents.run,
        grant: gate.grant,
        limits: member.limits,
        attachHooks: attachments.attach,
        forkedHooks: member.child?.request.skillHooks,
        findModel,
        alsoCompleted: () => [...mcp.prompts(), ...spare.listed()],
        isWithheld: (tool) => view.withholds(tool) || subagents.withholds(tool),
      });
      const typable = (): Listed[] => [...skills.commands(), ...mcp.prompts()];
      const mistyped = refuseMistyped(core, {
        listed: () => [...typable(), ...spare.listed()],
        has: (name) => name.startsWith("mcp__") || !!skillCatalog.find(name),
      });
      const mentions = attachMentions(core, {
        perform: (...call) => perform(...call),
        listFolder,
        isSkill: (name) => !!skillCatalog.find(name),
      });
      const mayExit = installExit(core, worktree.leftBehind);
      installStatusCommands(core, gate, { skills: typable, spare: spare.listed }, mayExit);
      const sessions = installSessions(core);
      const handoff = installHandoff(core, proof);
      const rewind = installRewind(core, checkpoints);

      // Everything that has an order.
      const perform: Perform = installPipeline(core, {
        start: [
          commands.start,
          // The model is settled before anything shows it.
          gateways.start,
          localServers.start,
          // The screen frames the trust dialog, and trust decides what all the rest may load.
          status.frame,
          editor.start,
          trust.start,
          pluginSteps.load,
          worktree.enter,
          sandbox.start,
          permissions.start,
          // Every tool is there, and known to be offered or not, before the loaded ones are restored.
          askUser.offer,
          subagents.equip,
          web.start,
          servers.start,
          mcp.start,
          toolSearch.restore,
          warnOfSharedToolNames(core),
          hooks.sessionStart,
        ],
        prompt: [
          unlessVerbatim(core, spare.answer),
          firstRun.awaitModel,
          // What has changed on disk counts from this prompt.
          permissions.reload,
          profile.kind === "main" ? refreshCatalogs : undefined,
          mcp.catchUp,
          // These see the prompt as it was typed.
          autoMode.record,
          background.annotate,
          unlessVerbatim(core, mistyped),
          hooks.promptSubmit,
          unlessVerbatim(core, workflows.keyword),
          // A skill can make requests, so the budget and the model are settled first.
          budget.askAgain,
          subagents.askAgain,
          failover.reconsider,
          unlessVerbatim(core, mentions),
          unlessVerbatim(core, skills.expand),
          unlessVerbatim(core, mcp.expand),
        ],
        ask: [hooks.permissionRequest],
        request: [
          handoff.hold,
          btw.watch,
          compaction.summarise,
          budget.admit,
          models.replaceMissing,
          failover.route,
          localServers.watch,
          reachServer(core),
          sessions.fill,
          provider.fit,
        ],
        compact: [hooks.preCompact, budget.admitSummary, compaction.prepare],
        rewrite: hooks.preToolUse,
        guards: [
          inboxGuard(host),
          toolSearch.guard,
          subagents.guard,
          worktree.guard,
          files.guard,
          shells.guard,
          sandbox.guard,
        ],
        authorize: permissions.authorize,
        before: [mcp.awaitServers, lsp.touch, hooks.started, files.before, rewind.before, sessions.before],
        after: [
          skills.watch,
          instructions.follow,
          hooks.postToolUse,
          files.after,
          rewind.after,
          witness(core, evidence, checkpoints.isOn),
        ],
      });

      if (!proof) return;
      host.frontend.attach(core, {
        ...gate,
        ...choice,
        setEffort,
        handoff,
        proof: proof.controls,
        contextUsage: (ctx) => measureContext(core, ctx),
        rewindFiles: rewind.files,
        mayRead: view.mayRead,
        markSeen: files.markSeen,
        async refresh() {
          family.settings.reload();
          await family.settings.settleOwnership();
          refreshCatalogs();
          mcpServers.refresh();
        },
        mcpServers: mcp.statuses,
        mcp: mcp.controls,
        agents: agents.catalog,
        skills: skills.commands,
        plugins: plugins.enabled,
        outputStyles,
        mcpPrompts: mcp.prompts,
        spareCommands: spare.listed,
        tasks,
      });
    }

    installSession(mainPi, { kind: "main" });
  };
}
