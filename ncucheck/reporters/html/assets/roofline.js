// Draws each roofline of a page. Names are only ever set as text.
// The controls and the picked series are the whole state, and `render` shows all of it anew.
"use strict";

const drawRooflines = (() => {
  const MARGINS = { x: 94, y: 58 }; // the room that the axes take
  const CHOICES = { main: "FLOPs, main work", all: "FLOPs, all", instructions: "instructions", integer: "integer operations" };
  const UNITS = { flops: "FLOP/s", instructions: "inst/s", integer: "OP/s" };
  const LABELS_BY_RANK = ["numbers", "rulerLabel", "roofLabels", "memoryLabel", "computeLabel"];
  const IN_TOOLTIP = ["Kernel", "Profile", "Achieved", "Limit", "Headroom"];
  const LETTER_RADIUS = 5.5;
  const WIDEST = 780, TALLEST = 440, LOWEST = 280, HEADING_ROOM = 80;

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function swatch(colour) {
    return element("span", { className: "swatch", style: `background: ${colour}` });
  }

  // These three write numbers as ncucheck's terminal does.
  function significant(value) {
    const decimals = Math.max(2 - Math.floor(Math.log10(value.toPrecision(3))), 0);
    if (decimals > 8) return value.toPrecision(2);
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    return new Intl.NumberFormat("en-US", { ...digits, useGrouping: "min2", roundingMode: "halfEven" }).format(value.toFixed(60));
  }

  function rate(giga, unit) {
    const scales = [[1e6, "P"], [1e3, "T"], [1, "G"], [1e-3, "M"]];
    const [size, prefix] = scales.find(([least]) => giga >= least) ?? scales.at(-1);
    return `${significant(giga / size)} ${prefix}${unit}`;
  }

  function roofLabel(roof) {
    return `${roof.name} ${rate(roof.value, roof.isCompute ? UNITS[roof.unit] : "B/s")}`;
  }

  function achieved(series) {
    return series.work === "instructions" ? series.achieved : `${series.achieved} ${series.type}`;
  }

  function roofInFull(roof) {
    const clock = roof.isCompute && roof.clockMhz ? ` at ${roof.clockMhz.toFixed(0)} MHz` : "";
    return `${roofLabel(roof)}${clock}${roof.source === "rated" ? " (rated)" : ""}`;
  }

  // The lowest roof over a series, at every level whether it is shown or not.
  function limitOf(series, wanted) {
    const scale = series.clockMhz ? wanted.smCount * wanted.clockMhz : 1; // a user's own point has no GPU
    const roofs = series.dots.map((dot) => ({
      name: dot.level, dot, roof: dot.bandwidth * dot.x * (dot.level === "L1" ? scale : 1),
    }));
    roofs.push({ name: series.work === "flops" ? "compute" : "issue", roof: series.computeRoof * scale });
    const lowest = roofs.filter(({ roof }) => roof > 0).sort((a, b) => a.roof - b.roof)[0];
    return {
      ...lowest,
      bound: lowest?.name ?? "-",
      headroom: lowest ? `${significant(lowest.roof / series.gflops)}x` : "-",
      computeRoof: series.computeRoof ? rate(series.computeRoof * scale, UNITS[series.unit]) : "",
      // Nothing was measured on the GPU that the sliders describe.
      words: wanted.smCount === 1 && wanted.clockMhz === 1 && series.limit !== "-" ? series.limit : "",
    };
  }

  // A picked series is shown under the roofs of its own launch, whose clock may differ.
  function movedRoof(roof, wanted, picked) {
    let own = roof;
    if (picked && roof.source === "measured" && roof.profiles.includes(picked.profile)) {
      const value = roof.isCompute
        ? roof.type === picked.type && picked.computeRoof
        : picked.dots.find((dot) => dot.level === roof.kind)?.bandwidth;
      if (value) own = { ...roof, value, smCount: picked.smCount, clockMhz: picked.clockMhz };
    }
    const clockGain = own.followsClock ? wanted.clockMhz : 1;
    const value = own.value * clockGain * (own.followsSms ? wanted.smCount : 1);
    const moved = { ...own, value, clockMhz: own.clockMhz * clockGain };
    return { ...moved, text: roofLabel(moved) };
  }

  // Offsets in pixels, nearest first. This and `badgesFor` do what badges.py does for a picture.
  function* spiral() {
    yield { x: 0, y: 0 };
    for (let radius = 20; radius < 600; radius += 10) {
      for (let step = 0; step < radius / 2; step += 1) {
        const angle = (4 * Math.PI * step) / radius + Math.PI / 6;
        yield { x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
      }
    }
  }

  function badgesFor(dots, view, { series, badges: { most, radius, dotRadius } }) {
    const placed = dots.map((dot) => ({ dot, x: view.scale("x")(dot.x), y: view.scale("y")(dot.y) }));
    const isInside = ({ x, y }, inset) => Math.min(x, y, view.width() - x, view.height() - y) >= inset;
    const isClear = (spot, others, gap) => others.every(({ x, y }) => Math.hypot(spot.x - x, spot.y - y) > gap);
    const visible = placed.filter((place) => isInside(place, 0)).sort((a, b) => a.dot.id - b.dot.id);
    const firsts = visible.filter(({ dot }, index) => dot.series !== visible[index - 1]?.dot.series);
    const rankOf = ({ dot }) => (dot.isPicked ? -1 : series[dot.series].rank);
    const ranks = [...new Set(firsts.map(rankOf))].sort((a, b) => a - b).slice(0, most);
    const taken = [];
    return firsts.filter((home) => ranks.includes(rankOf(home))).map((home) => {
      const others = placed.filter((place) => place !== home);
      let spot = home;
      for (const offset of spiral()) {
        const tried = { x: home.x + offset.x, y: home.y + offset.y };
        if (isInside(tried, radius) && isClear(tried, taken, 2 * radius + 1) && isClear(tried, others, radius + dotRadius)) {
          spot = tried;
          break;
        }
      }
      taken.push(spot);
      return { ...home.dot, text: `${series[home.dot.series].number}`, dx: spot.x - home.x, dy: spot.y - home.y };
    });
  }

  // A move can bring a roof's label onto another text, or to the frame's edge.
  function hideCrowdedLabels(plot) {
    const frame = plot.querySelector(".role-frame path.background")?.getBoundingClientRect();
    const taken = [];
    for (const label of LABELS_BY_RANK.flatMap((name) => [...plot.querySelectorAll(`.${name}_marks text`)])) {
      const box = label.getBBox();
      const matrix = label.getScreenCTM();
      const steps = Math.ceil(box.width / 4);
      const centres = Array.from({ length: steps + 1 }, (_, step) =>
        new DOMPoint(box.x + (box.width * step) / steps, box.y + box.height / 2).matrixTransform(matrix));
      const isClear = centres.every(({ x, y }) =>
        x > frame.left + 1 && x < frame.right - 1
        && y > frame.top + LETTER_RADIUS && y < frame.bottom - LETTER_RADIUS
        && taken.every((other) => Math.hypot(other.x - x, other.y - y) > 2 * LETTER_RADIUS));
      const layer = label.closest("g").getAttribute("class").match(/(\w+)_marks/)[1];
      const backing = plot.querySelector(`.${layer}Backing_marks`)?.children[[...label.parentNode.children].indexOf(label)];
      for (const text of [label, backing ?? label]) text.style.visibility = isClear || layer === "numbers" ? "" : "hidden";
      if (isClear || layer === "numbers") taken.push(...centres);
    }
  }

  class Roofline {
    constructor(section) {
      this.find = (selector) => section.querySelector(selector);
      this.data = JSON.parse(this.find("script.roofline-data").textContent);
      this.plot = this.find(".plot");
      this.form = this.find("form");
      this.controls = this.form.elements;
      this.picked = null;
      this.drawn = [];
      this.work = Promise.resolve();
      for (const series of this.data.series) series.dots = [];
      for (const dot of this.data.dots) this.data.series[dot.series].dots.push(dot);
      this.fillControls();
      this.buttons = this.data.series.map((series) => this.addToList(series));
      this.listen();
    }

    fillControls() {
      const { profiles, series, dots, views } = this.data;
      const { precision, nvtx } = this.controls;
      for (const { name, gpu, colour } of profiles) {
        this.find(".profiles").append(element("li", {}, swatch(colour), gpu ? `${name} on ${gpu}` : name));
      }
      for (const { choice } of views) precision.add(new Option(CHOICES[choice] ?? choice, choice));
      for (const name of new Set(series.flatMap((one) => one.nvtx))) nvtx.add(new Option(name, name));
      nvtx.parentElement.hidden = nvtx.length === 1;
      for (const value of new Set(dots.map((dot) => dot.level))) {
        const box = element("input", { type: "checkbox", name: value, defaultChecked: true });
        this.find(".levels").append(" ", element("label", {}, box, value));
      }
      for (const key of ["smCount", "clockMhz"]) {
        this.controls[key].parentElement.hidden = !series.some((one) => one.clockMhz);
      }
      for (const { text, colour } of this.data.timeScale) {
        this.find(".time-scale").append(element("li", {}, swatch(colour), text));
      }
    }

    addToList(series) {
      const { colour } = this.data.profiles[series.profile];
      const title = element("b", {}, `${series.number} ${series.name}`);
      const doubt = element("span", { className: "doubt" }, series.doubts.length ? " doubtful" : "");
      const button = element("button", { type: "button" }, swatch(colour), title, doubt, element("small"));
      button.addEventListener("click", () => this.pick(this.picked === series ? null : series));
      this.find(".workloads").append(element("li", {}, button));
      return button;
    }

    listen() {
      this.form.addEventListener("input", () => this.refresh());
      this.form.addEventListener("submit", (event) => event.preventDefault());
      this.controls.zoomIn.addEventListener("click", () => this.zoom(0.6));
      this.controls.zoomOut.addEventListener("click", () => this.zoom(1 / 0.6));
      this.controls.restore.addEventListener("click", () => {
        this.form.reset();
        this.drawnAs = null; // which also undoes any zoom
        this.pick(null);
      });
      // A browser may put old values back into the controls, with no input event.
      addEventListener("pageshow", () => setTimeout(() => this.refresh()));
      new ResizeObserver(() => this.refresh()).observe(this.plot);
      addEventListener("resize", () => this.refresh());
    }

    pick(series) {
      this.picked = series;
      return this.refresh();
    }

    refresh() {
      this.work = this.work.then(() => this.render()).catch(reportError);
      return this.work;
    }

    // Toward the picked dot, or else the middle.
    async zoom(factor) {
      const { view } = this.chart;
      for (const axis of ["x", "y"]) {
        const ends = view.scale(axis).domain();
        const centre = this.picked?.dots[0]?.[axis] ?? Math.sqrt(ends[0] * ends[1]);
        view.signal(`zoom_${axis}`, ends.map((end) => centre * (end / centre) ** factor));
      }
      await view.runAsync();
    }

    // The chart is as tall as leaves room for the controls in the window.
    size() {
      const above = this.plot.getBoundingClientRect().top - this.form.getBoundingClientRect().top;
      const room = innerHeight - above - MARGINS.y - HEADING_ROOM;
      return { width: Math.min(this.plot.clientWidth - MARGINS.x, WIDEST), height: Math.max(Math.min(room, TALLEST), LOWEST) };
    }

    // Another size, type or what-if has other axes, so it is a new chart.
    async embed(view, gains) {
      const size = this.size();
      const key = JSON.stringify([view.choice, size.width, innerHeight, gains]);
      if (this.drawnAs === key) return;
      this.drawnAs = key;
      const spec = { ...structuredClone(this.data.spec), ...size, autosize: "none" };
      spec.padding = { left: MARGINS.x - 18, right: 18, top: 12, bottom: MARGINS.y - 12 };
      const { encoding } = spec.layer.find(({ name }) => name === "dots");
      for (const axis of ["x", "y"]) {
        const [low, high] = view.domains[axis];
        encoding[axis].scale.domain = [low * Math.min(...gains), high * Math.max(...gains)];
        encoding[axis].axis.title = view.titles[axis];
      }
      const holder = element("div");
      const chart = await vegaEmbed(holder, spec, { actions: false, renderer: "svg" });
      this.chart?.finalize();
      this.chart = chart;
      this.plot.replaceChildren(holder);
      chart.view.addEventListener("click", (_, item) => {
        const series = /^(dots|badges)_marks$/.test(item?.mark.name) && this.data.series[item.datum.series];
        if (series) this.pick(series).then(() => this.scrollListTo(series));
      });
      const relabel = () => {
        cancelAnimationFrame(this.frame);
        this.frame = requestAnimationFrame(() => this.label());
      };
      for (const axis of ["x", "y"]) chart.view.addSignalListener(`zoom_${axis}`, relabel);
    }

    async label() {
      const { view } = this.chart;
      await view.data("badges", structuredClone(badgesFor(this.drawn, view, this.data))).runAsync();
      hideCrowdedLabels(this.plot);
    }

    scrollListTo(series) {
      const list = this.find(".workloads");
      list.scrollTop += this.buttons[series.id].getBoundingClientRect().top - list.getBoundingClientRect().top;
    }

    // Each slider is a share of what was measured, so it means the same for every GPU and launch.
    readSliders() {
      const wanted = {};
      const words = [];
      for (const [key, unit, noun] of [["smCount", "SMs", "SM count"], ["clockMhz", "MHz", "clock"]]) {
        const slider = this.controls[key];
        wanted[key] = slider.value / 100;
        const isOneGpu = this.data.series.every((one) => one.gpu === this.picked?.gpu);
        const owners = isOneGpu ? [this.picked] : this.data.series;
        const values = new Set(owners.filter((one) => one[key]).map((one) => Math.round(one[key] * wanted[key])));
        const exactly = values.size === 1 && `${[...values][0]} ${unit}`;
        if (wanted[key] !== 1) words.push(exactly || `${slider.value}% of the measured ${noun}`);
        slider.nextElementSibling.value = wanted[key] === 1 ? "as measured" : exactly || `${slider.value}%`;
      }
      this.find(".what-if").textContent = words.length
        ? `What if: roofs and headroom are for ${words.join(" and ")}. The dots stay as measured.`
        : "";
      return wanted;
    }

    isWanted(dot) {
      const { kernel, nvtx } = this.controls;
      const series = this.data.series[dot.series];
      return this.controls[dot.level].checked
        && `${series.fullName} ${series.name}`.toLowerCase().includes(kernel.value.toLowerCase())
        && (!nvtx.value || series.nvtx.includes(nvtx.value));
    }

    colourOf(series) {
      return this.controls.colourByTime.checked ? series.timeColour ?? "grey" : this.data.profiles[series.profile].colour;
    }

    facts(series, limit) {
      return {
        Kernel: series.name,
        Profile: this.data.profiles[series.profile].name,
        Time: `${series.share} of the file's, in ${series.launches}`,
        Shown: `launch ${series.launch}${series.duration && `, of ${series.duration}`}`,
        NVTX: series.nvtx.join("\n"),
        Achieved: achieved(series),
        "Per byte": series.intensity,
        Peak: limit.computeRoof,
        "Roof above": limit.bound,
        Headroom: limit.headroom,
        Limit: limit.words,
        "Speed-up": series.speedup,
        Doubts: series.doubts.join("\n") || "none found",
        Notes: series.notes.join("\n"),
        "Full name": series.fullName === series.name ? "" : series.fullName,
      };
    }

    renderLists(shown, limits, roofs) {
      for (const series of this.data.series) {
        const button = this.buttons[series.id];
        const { bound, headroom, words } = limits[series.id];
        const room = (bound === "-" ? "" : `; ${headroom} headroom to the ${bound} roof`) + (words && `; ${words}`);
        const share = series.share === "-" ? "" : `${series.share} of the time: `;
        button.parentElement.hidden = !shown.has(series.id);
        button.firstChild.style.background = this.colourOf(series);
        button.ariaPressed = series === this.picked;
        button.lastChild.textContent = `${share}${achieved(series)}${room}`;
      }
      const facts = this.picked ? Object.entries(this.facts(this.picked, limits[this.picked.id])) : [];
      this.find(".pane").replaceChildren(...facts.filter(([, text]) => text).flatMap(([name, text]) => [
        element("dt", {}, name),
        element("dd", { className: name === "Doubts" && this.picked.doubts.length ? "doubt" : "" }, text),
      ]));
      this.find(".roofs").replaceChildren(...roofs.map((roof) =>
        element("li", {}, swatch(roof.colour || "currentColor"), roofInFull(roof))));
    }

    chartRows(dots, roofs, limits) {
      const shown = new Set(dots.map((dot) => dot.id));
      const arrows = new Map();
      for (const arrow of this.data.arrows) {
        if (shown.has(arrow.start) && shown.has(arrow.end) && !arrows.has(arrow.id)) arrows.set(arrow.id, arrow);
      }
      const limit = this.picked && limits[this.picked.id];
      const foot = limit?.roof && (limit.dot ?? dots.find((dot) => dot.series === this.picked.id));
      const drawn = dots.map((dot) => {
        const series = this.data.series[dot.series];
        const facts = this.facts(series, limits[series.id]);
        return {
          ...dot,
          isPicked: series === this.picked,
          colour: this.colourOf(series),
          tooltip: Object.fromEntries(IN_TOOLTIP.map((name) => [name, facts[name]])),
        };
      });
      return {
        dots: drawn.sort((a, b) => a.isPicked - b.isPicked || this.data.series[b.series].rank - this.data.series[a.series].rank),
        roofs,
        arrows: [...arrows.values()],
        rulers: foot ? [{ x: foot.x, y: foot.y, roof: limit.roof, text: `${limit.headroom} to ${limit.bound}` }] : [],
      };
    }

    async render() {
      const { data, controls } = this;
      const view = data.views.find(({ choice }) => choice === controls.precision.value);
      const dots = view.dots.map((id) => data.dots[id]).filter((dot) => this.isWanted(dot));
      const shown = new Set(dots.map((dot) => dot.series));
      if (!shown.has(this.picked?.id)) this.picked = null;
      const wanted = this.readSliders();
      const limits = data.series.map((series) => limitOf(series, wanted));
      const roofs = view.roofs.map((id) => movedRoof(data.roofs[id], wanted, this.picked)).filter((roof) =>
        (roof.source !== "rated" || controls.showRated.checked)
        && (roof.isCompute || controls[roof.kind]?.checked !== false));
      this.renderLists(shown, limits, roofs);
      this.find(".empty").hidden = dots.length > 0;
      this.find(".time-scale").hidden = !controls.colourByTime.checked;
      this.find(".profiles").classList.toggle("plain", controls.colourByTime.checked);
      const others = view.elsewhere === 1 ? "1 workload has" : `${view.elsewhere} workloads have`;
      this.find(".elsewhere").textContent = view.elsewhere ? `${others} no dot of this type: choose another Type.` : "";
      if (this.plot.clientWidth <= MARGINS.x) return; // it is folded away
      await this.embed(view, [1, wanted.smCount, wanted.smCount * wanted.clockMhz]);
      const rows = this.chartRows(dots, roofs, limits);
      this.drawn = rows.dots;
      for (const [name, own] of Object.entries(structuredClone(rows))) this.chart.view.data(name, own);
      await this.chart.view.signal("showZones", controls.showZones.checked).runAsync();
      await this.label();
    }
  }

  return () => Promise.all([...document.querySelectorAll("section.roofline")].map((section) =>
    new Roofline(section).refresh()));
})();
