/** The data that encoding.py and widget.py send, and the interface of an explorer's own module. */

/**
 * @typedef {object} Model The part of a Jupyter widget model that the explorers use.
 * @property {(name: string) => any} get
 * @property {(event: string, listener: (...values: any[]) => void) => void} on
 * @property {(event: string, listener: (...values: any[]) => void) => void} off
 * @property {(content: object, callbacks?: object, buffers?: ArrayBuffer[]) => void} send
 * @property {boolean} [comm_live]
 * @property {WidgetManager} widget_manager
 */

/**
 * @typedef {object} WidgetManager Not every front end has the optional parts.
 * @property {(id: string) => Promise<Model>} get_model
 * @property {{ disposed?: Signal } | null} [kernel]
 * @property {NotebookContext} [context]
 */

/** @typedef {{ save: () => Promise<void>, saveState: Signal }} NotebookContext */
/** @typedef {Record<"connect" | "disconnect", (slot: (...values: any[]) => void) => void>} Signal */

/**
 * @typedef {object} Options
 * @property {string} name
 * @property {string} hint
 * @property {string} module
 * @property {string} channelId
 * @property {Record<string, string>} sources
 */

/**
 * @typedef {object} Axis
 * @property {string} label
 * @property {[number, number]} limits
 * @property {"linear" | "integer" | "log" | "date"} scale
 * @property {[number, string][]} ticks
 */

/**
 * @typedef {object} EncodedMark Its columns follow one another in the buffer, from `offset`.
 * @property {"points" | "line" | "band" | "segments"} kind
 * @property {string | null} label
 * @property {string | null} colour Null stands for the text colour.
 * @property {number} width
 * @property {"solid" | "dashed" | "dotted"} dash
 * @property {"circle" | "square" | "diamond" | "triangle" | "star"} shape
 * @property {number} size
 * @property {number} opacity
 * @property {boolean} isData
 * @property {number} offset
 * @property {number} count
 */

/** @typedef {EncodedMark & Record<"x" | "y" | "yEnd", Float64Array>} Mark */

/**
 * @typedef {object} Handle
 * @property {string} label
 * @property {number} x
 * @property {number} y
 * @property {"x" | "y" | "xy"} direction
 * @property {boolean} isRemovable
 * @property {boolean} isTabStop
 * @property {boolean} hasRing
 */

/**
 * @typedef {object} PanelLayout
 * @property {Axis} xAxis
 * @property {Axis} yAxis
 * @property {number} aspect
 * @property {boolean} isClickable
 * @property {EncodedMark[]} marks
 */

/**
 * @typedef {object} Background
 * @property {number} version
 * @property {string} description
 * @property {PanelLayout[]} panels
 * @property {DataView} buffer
 */

/**
 * @typedef {object} Control The fields after `position` depend on `kind`.
 * @property {"slider" | "menu" | "checkbox" | "button" | "player"} kind
 * @property {string} name
 * @property {string} label
 * @property {boolean} isDisabled
 * @property {any} position
 * @property {string} text
 * @property {number} textLength
 * @property {number} min
 * @property {number} max
 * @property {number} step
 * @property {string[]} options
 * @property {boolean} isPlaying
 * @property {number} interval
 */

/**
 * @typedef {object} Frame
 * @property {number} version That of the background to which it belongs.
 * @property {{ marks: EncodedMark[], handles: Handle[] }[]} panels
 * @property {DataView} buffer
 * @property {string | null} requestId The command that it answers.
 * @property {Control[]} controls
 * @property {string} readout
 * @property {boolean} hasError
 * @property {any} state
 */

/** @typedef {{ type: string } & Record<string, unknown>} Message */

/**
 * @typedef {object} View What `mount(view)` of an explorer's own module receives.
 * @property {HTMLElement} root
 * @property {HTMLElement} controls The row of controls. Elements that are added to it stay.
 * @property {import("./connection.js").Connection} connection
 * @property {(listener: (frame: Frame) => void) => void} onFrame
 * @property {AbortSignal} signal Aborted when the view is removed.
 */

export {};
