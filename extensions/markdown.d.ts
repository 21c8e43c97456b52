/** Long text that the model reads lives in Markdown files, which the build inlines as strings. */
declare module "*.md" {
  const text: string;
  export default text;
}
