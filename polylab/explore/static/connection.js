/** Messages to the kernel, paced so that a fast drag neither waits nor builds a backlog. */

/** @import { Background, Frame, Message, Model } from "./types.js" */

// With one command in flight the browser, the server and the kernel would take turns to work.
const MAX_IN_FLIGHT = 3;
// Frames arrive unevenly, so one that is early waits for the next refresh of the display.
const MAX_UNRENDERED_COUNT = 2;
const REPLY_TIMEOUT = 4000; // milliseconds

/** @param {{ json: DataView, buffer: DataView }} message */
function deserializeMessage({ json, buffer }) {
  return { ...JSON.parse(new TextDecoder().decode(json)), buffer };
}

/** Dispatches "command" and "frame" for each of those, and "status" when `status` changes. */
export class Connection extends EventTarget {
  /** @type {"connected" | "waiting" | "disconnected"} */
  status = "connected";
  #channel;
  #idPrefix = Math.random().toString(36).slice(2); // other views share the channel
  #messageCount = 0;
  #timer = 0;
  /** @type {{ message: Message, key?: string }[]} */
  #queue = [];
  /** @type {string[]} */
  #inFlight = [];
  /** @type {Map<string, PromiseWithResolvers<any>>} */
  #queries = new Map();
  /** @type {Background} */
  #background;
  /** @type {{ background: Background, frame: Frame }[]} */
  #unrendered;

  /**
   * @param {Model} channel
   * @param {AbortSignal} signal
   */
  constructor(channel, signal) {
    super();
    this.#channel = channel;
    this.#background = deserializeMessage(channel.get("background"));
    const frame = deserializeMessage(channel.get("frame"));
    this.#unrendered = [{ background: this.#background, frame }];
    const listeners = {
      "change:background": () => (this.#background = deserializeMessage(channel.get("background"))),
      "change:frame": () => this.#receiveFrame(deserializeMessage(channel.get("frame"))),
      "msg:custom": this.#receiveReply.bind(this),
      comm_live_update: () => this.#checkKernel(),
      "comm:close": () => this.#disconnect(),
    };
    for (const [event, listener] of Object.entries(listeners)) {
      channel.on(event, listener);
      signal.addEventListener("abort", () => channel.off(event, listener));
    }
    // A kernel that is shut down, unlike one that restarts, leaves `comm_live` as it was.
    const kernelDisposed = channel.widget_manager.kernel?.disposed;
    kernelDisposed?.connect(listeners["comm:close"]);
    signal.addEventListener("abort", () => kernelDisposed?.disconnect(listeners["comm:close"]));
    this.#checkKernel();
  }

  /** Whether every command has been answered, and every frame taken. */
  get isIdle() {
    return this.#inFlight.length + this.#queue.length + this.#unrendered.length === 0;
  }

  /** Remove the oldest frame that has not been rendered, and return it with its background. */
  takeFrame() {
    return this.#unrendered.shift();
  }

  /**
   * Send a command, which the kernel answers with a frame.
   * @param {Message} message
   * @param {string} [key] The command replaces the last unsent one, if that has the same key.
   */
  sendCommand(message, key) {
    if (this.status === "disconnected") return;
    if (key && this.#queue.at(-1)?.key === key) this.#queue.pop();
    this.#queue.push({ message, key });
    this.#flushQueue();
    this.dispatchEvent(new Event("command"));
  }

  /**
   * Send a query, after all earlier commands. Keep `buffers` well below Jupyter's limit of 10 MB.
   * @param {Message} message
   * @param {ArrayBuffer[]} [buffers]
   * @returns {Promise<any>} The handler's JSON data, or a DataView of its bytes.
   */
  async sendQuery(message, buffers = []) {
    if (this.status === "disconnected") throw new Error("The kernel is not connected.");
    this.#flushQueue(Infinity);
    const reply = Promise.withResolvers();
    this.#queries.set(this.#send(message, buffers), reply);
    return reply.promise;
  }

  /**
   * @param {Message} message
   * @param {ArrayBuffer[]} [buffers]
   */
  #send(message, buffers) {
    const id = `${this.#idPrefix}-${this.#messageCount++}`;
    this.#channel.send({ ...message, id }, undefined, buffers);
    return id;
  }

  #flushQueue(maxInFlight = MAX_IN_FLIGHT) {
    for (const { message } of this.#queue.splice(0, maxInFlight - this.#inFlight.length)) {
      this.#inFlight.push(this.#send(message));
    }
    if (this.#inFlight.length && !this.#timer) {
      this.#timer = setTimeout(() => {
        // The commands may have been lost with the network connection, so allow new ones.
        this.#inFlight = [];
        this.#timer = 0;
        this.#setStatus("waiting");
        this.#flushQueue();
      }, REPLY_TIMEOUT);
    }
  }

  /** @param {Frame} frame */
  #receiveFrame(frame) {
    this.#unrendered.push({ background: this.#background, frame });
    this.#unrendered = this.#unrendered.slice(-MAX_UNRENDERED_COUNT);
    this.#inFlight.splice(0, this.#inFlight.indexOf(frame.requestId ?? "") + 1);
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#setStatus("connected");
    this.#flushQueue();
    this.dispatchEvent(new Event("frame"));
  }

  /**
   * @param {{ id: string, result?: unknown, error?: string }} reply
   * @param {DataView[]} [buffers]
   */
  #receiveReply({ id, result, error }, buffers) {
    const query = this.#queries.get(id);
    this.#queries.delete(id);
    if (error === undefined) query?.resolve(buffers?.[0] ?? result);
    else query?.reject(new Error(error));
  }

  #checkKernel() {
    if (this.#channel.comm_live === false) this.#disconnect();
    else this.#setStatus("connected");
  }

  #disconnect() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#queue = [];
    this.#inFlight = [];
    this.#queries.forEach((query) => query.reject(new Error("The kernel is not connected.")));
    this.#queries.clear();
    this.#setStatus("disconnected");
  }

  /** @param {Connection["status"]} status */
  #setStatus(status) {
    if (status === this.status) return;
    this.status = status;
    this.dispatchEvent(new Event("status"));
  }
}
