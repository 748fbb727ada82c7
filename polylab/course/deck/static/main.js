// The entry point of a deck, for the audience's window and the speaker's.

import { startAudienceView } from "./audience.js";
import { measureFigures } from "./layout.js";
import { startSpeakerView } from "./speaker.js";

await measureFigures();
const url = new URL(location.href);
if (url.searchParams.has("token")) {
  // The server has set a cookie, and the address bar may be on the projector.
  url.searchParams.delete("token");
  history.replaceState(null, "", url);
}
if (url.searchParams.has("speaker")) startSpeakerView();
else startAudienceView();
