import type { Check } from "#core/finding";
import { loadLibrary, workflowFolders } from "./library.ts";

export const checkWorkflows: Check = ({ host, project, plugins = [] }) => {
  const { saved, findings } = loadLibrary(workflowFolders(host, project, plugins));
  return { section: "Workflows", rows: saved.map(({ name, file }) => [name, file]), findings };
};
