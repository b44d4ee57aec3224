// Draws the page's rooflines, if it has any, and says when it is done.
"use strict";

(async () => {
  if (document.querySelector("section.roofline")) await drawRooflines();
  document.body.dataset.ready = "yes";
})();
