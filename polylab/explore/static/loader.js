/**
 * The module that anywidget loads. It has no URL against which to resolve relative imports, so
 * this links the other modules from their source text, which comes with the widget.
 */

/** @import { Model, Options } from "./types.js" */

/** @param {{ model: Model, el: HTMLElement, signal: AbortSignal }} context */
async function render({ model, el, signal }) {
  /** @type {Options} */
  const options = model.get("_options");
  /** @type {Map<string, string>} */
  const urls = new Map();

  /** @type {(name: string) => string} */
  const linkModule = (name) => {
    if (!urls.has(name)) {
      const source = options.sources[name].replace(
        /^(import [^;]* from )"\.\/(.+)";/gm,
        (_, statement, dependency) => `${statement}"${linkModule(dependency)}";`,
      );
      urls.set(name, URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    }
    return /** @type {string} */ (urls.get(name));
  };

  const [{ mountExplorer }, extension, channel] = await Promise.all([
    import(linkModule("explorer.js")),
    options.module ? import(linkModule(options.module)) : null,
    model.widget_manager.get_model(options.channelId),
  ]);
  urls.forEach((url) => URL.revokeObjectURL(url));
  if (!signal.aborted) mountExplorer(el, channel, options, signal, extension?.mount);
}

export default { render };
