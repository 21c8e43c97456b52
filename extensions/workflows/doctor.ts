import type { Check } from "#core/finding";

export const checkWorkflows: Check = async ({ host, project, plugins = [] }) => {
  const { loadLibrary, workflowFolders } = await import("./library.ts");
  const { saved, findings } = loadLibrary(workflowFolders(host, project, plugins));
  return { section: "Workflows", rows: saved.map(({ name, file }) => [name, file]), findings };
};
