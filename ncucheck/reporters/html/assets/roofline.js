// Draws each roofline of a page. Names are only ever set as text.
// The controls and the picked series are the whole state, and `render` shows all of it anew.
"use strict";

const drawRooflines = (() => {
  const MARGINS = { x: 84, y: 58 }; // the room that the axes take
  const TIME_COLOURS = ["#d9c400", "#5ec962", "#21918c", "#4a68b0", "#8a3fa8"];
  const CHOICES = { main: "main work", all: "all" };
  const LABELS_BY_RANK = ["rulerLabel", "roofLabels", "speedups", "tags", "memoryLabel", "computeLabel"];
  const IN_TOOLTIP = ["Kernel", "Profile", "Achieved", "Bound by", "Headroom"];
  const LETTER_RADIUS = 5.5;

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
    return new Intl.NumberFormat("en-US", { ...digits, roundingMode: "halfEven" }).format(value.toFixed(60));
  }

  function rate(giga, unit) {
    const scales = [[1e6, "P"], [1e3, "T"], [1, "G"], [1e-3, "M"]].slice(unit === "B/s" ? 1 : 0);
    const [size, prefix] = scales.find(([least]) => giga >= least) ?? scales.at(-1);
    return `${significant(giga / size)} ${prefix}${unit}`;
  }

  function roofLabel(roof, hasClock = true) {
    const clock = hasClock && roof.isCompute && roof.clockMhz ? ` at ${roof.clockMhz.toFixed(0)} MHz` : "";
    return `${roof.name} ${rate(roof.value, roof.isCompute ? "FLOP/s" : "B/s")}${clock}`;
  }

  // How far the sliders move a roof that was worked out for `own` SMs and clock.
  function gain(own, wanted, followsClock = true) {
    const ratio = (key) => (wanted[key] && own[key] ? wanted[key] / own[key] : 1);
    return ratio("smCount") * (followsClock ? ratio("clockMhz") : 1);
  }

  // The lowest roof over a series, at every level whether it is shown or not.
  function limitOf(series, wanted) {
    const scale = gain(series, wanted);
    const roofs = series.dots.map((dot) => ({
      name: dot.level, dot, roof: dot.bandwidth * dot.x * (dot.level === "L1" ? scale : 1),
    }));
    roofs.push({ name: "compute", roof: series.computeRoof * scale });
    const lowest = roofs.filter(({ roof }) => roof > 0).sort((a, b) => a.roof - b.roof)[0];
    return {
      ...lowest,
      bound: lowest?.name ?? "-",
      headroom: lowest ? `${significant(lowest.roof / series.gflops)}x` : "-",
      computeRoof: series.computeRoof ? rate(series.computeRoof * scale, "FLOP/s") : "",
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
    const value = own.value * (own.followsSms ? gain(own, wanted, own.followsClock) : 1);
    return { ...own, value, clockMhz: (own.followsClock && wanted.clockMhz) || own.clockMhz };
  }

  // Labels are placed for the first view. After a move, those that collide or stick out are hidden.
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
      label.style.visibility = isClear ? "" : "hidden";
      if (isClear) taken.push(...centres);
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
        const own = Math.round(series.find((one) => one[key])?.[key] ?? 0);
        Object.assign(this.controls[key], { max: 3 * own, defaultValue: own });
        this.controls[key].parentElement.hidden = !own;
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
        this.drawnAs = null;
        this.pick(null);
      });
      // A browser may put old values back into the controls, with no input event.
      addEventListener("pageshow", () => setTimeout(() => this.refresh()));
      new ResizeObserver(() => this.refresh()).observe(this.plot);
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

    // Another size or another choice of precision has other axes, so it is a new chart.
    async embed(view, size) {
      const width = Math.min(this.plot.clientWidth - MARGINS.x, 1.3 * this.data.frames.wide.width);
      if (this.drawnAs === `${view.choice} ${width}`) return;
      this.drawnAs = `${view.choice} ${width}`;
      const { height } = this.data.frames[size];
      const spec = { ...structuredClone(this.data.spec), width, height, autosize: "none" };
      spec.padding = { left: MARGINS.x - 18, right: 18, top: 12, bottom: MARGINS.y - 12 };
      for (const axis of ["x", "y"]) spec.layer.at(-1).encoding[axis].scale.domain = view.domains[axis];
      this.chart?.finalize();
      const holder = element("div");
      this.plot.replaceChildren(holder);
      this.chart = await vegaEmbed(holder, spec, { actions: false, renderer: "svg" });
      this.chart.view.addEventListener("click", (_, item) => {
        const series = item?.mark.name === "dots_marks" && this.data.series[item.datum.series];
        if (series) this.pick(series).then(() => this.scrollListTo(series));
      });
      const tidy = () => requestAnimationFrame(() => hideCrowdedLabels(this.plot));
      for (const axis of ["x", "y"]) this.chart.view.addSignalListener(`zoom_${axis}`, tidy);
    }

    scrollListTo(series) {
      const list = this.find(".workloads");
      list.scrollTop += this.buttons[series.id].getBoundingClientRect().top - list.getBoundingClientRect().top;
    }

    readSliders() {
      const wanted = {};
      const words = [];
      for (const [key, unit] of [["smCount", "SMs"], ["clockMhz", "MHz"]]) {
        const slider = this.controls[key];
        const isMoved = !slider.parentElement.hidden && slider.value !== slider.defaultValue;
        if (isMoved) words.push(`${slider.value} ${unit}`);
        wanted[key] = isMoved ? Number(slider.value) : null;
        slider.nextElementSibling.value = isMoved ? words.at(-1) : "as measured";
      }
      this.find(".what-if").textContent = words.length
        ? `What if: roofs, bounds and headroom are for ${words.join(" and ")}. The dots stay as measured.`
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

    facts(series, limit) {
      return {
        Kernel: series.name,
        Profile: this.data.profiles[series.profile].name,
        Time: `${series.share} of the file's, in ${series.launches}`,
        Shown: `launch ${series.launch}${series.duration && `, of ${series.duration}`}`,
        NVTX: series.nvtx.join("\n"),
        Achieved: `${series.achieved} ${series.type}`,
        "FLOP/byte": series.intensity,
        "Compute roof": limit.computeRoof,
        "Bound by": limit.bound,
        Headroom: limit.headroom,
        "Speed-up": series.speedup,
        Doubts: series.doubts.join("\n") || "none found",
        Notes: series.notes.join("\n"),
        "Full name": series.fullName === series.name ? "" : series.fullName,
      };
    }

    renderLists(shown, limits, roofs) {
      for (const series of this.data.series) {
        const button = this.buttons[series.id];
        const { bound, headroom } = limits[series.id];
        const room = bound === "-" ? "" : `, bound by ${bound}, ${headroom} headroom`;
        const share = series.share === "-" ? "" : `${series.share} of the time: `;
        button.parentElement.hidden = !shown.has(series.id);
        button.ariaPressed = series === this.picked;
        button.lastChild.textContent = `${share}${series.achieved} ${series.type}${room}`;
      }
      const facts = this.picked ? Object.entries(this.facts(this.picked, limits[this.picked.id])) : [];
      this.find(".pane").replaceChildren(...facts.filter(([, text]) => text).flatMap(([name, text]) => [
        element("dt", {}, name),
        element("dd", { className: name === "Doubts" && this.picked.doubts.length ? "doubt" : "" }, text),
      ]));
      this.find(".roofs").replaceChildren(...roofs.map((roof) =>
        element("li", {}, swatch(roof.colour || "currentColor"), roofLabel(roof))));
    }

    chartRows(dots, roofs, labels, limits) {
      const shown = new Set(dots.map((dot) => dot.id));
      const arrows = new Map();
      for (const arrow of this.data.arrows) {
        if (shown.has(arrow.start) && shown.has(arrow.end) && !arrows.has(arrow.id)) arrows.set(arrow.id, arrow);
      }
      const roofsById = new Map(roofs.map((roof) => [roof.id, roof]));
      const placed = (own, owners, textOf) => own.filter(({ id }) => owners.has(id))
        .map((label) => ({ ...label, ...owners.get(label.id), text: textOf(label, owners.get(label.id)) }));
      const limit = this.picked && limits[this.picked.id];
      const foot = limit?.roof && (limit.dot ?? dots.find((dot) => dot.series === this.picked.id));
      const drawn = dots.map((dot) => {
        const series = this.data.series[dot.series];
        const facts = this.facts(series, limits[series.id]);
        return {
          ...dot,
          isPicked: series === this.picked,
          colour: this.controls.colourByTime.checked ? TIME_COLOURS[Math.floor(4.99 * dot.length)] : dot.colour,
          tooltip: Object.fromEntries(IN_TOOLTIP.map((name) => [name, facts[name]])),
        };
      });
      return {
        dots: drawn.sort((a, b) => a.isPicked - b.isPicked),
        roofs,
        arrows: [...arrows.values()],
        rulers: foot ? [{ x: foot.x, y: foot.y, roof: limit.roof, text: `${limit.headroom} to ${limit.bound}` }] : [],
        roofLabels: placed(labels.roofLabels, roofsById, (label, roof) => roofLabel(roof, label.hasClock)),
        speedups: placed(labels.speedups, arrows, (label) => label.text),
        tags: labels.tags.filter((tag) => shown.has(tag.dot)),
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
      if (this.plot.clientWidth <= MARGINS.x) return; // it is folded away
      const size = this.plot.clientWidth - MARGINS.x < data.frames.wide.width ? "narrow" : "wide";
      await this.embed(view, size);
      const rows = this.chartRows(dots, roofs, view.labels[size], limits);
      for (const [name, own] of Object.entries(structuredClone(rows))) this.chart.view.data(name, own);
      this.chart.view.signal("zoneLabels", view.labels[size].zoneLabels.map(({ zone }) => zone));
      await this.chart.view.signal("showZones", controls.showZones.checked).runAsync();
      hideCrowdedLabels(this.plot);
    }
  }

  return () => Promise.all([...document.querySelectorAll("section.roofline")].map((section) =>
    new Roofline(section).refresh()));
})();
