// The list of shaders and their curves. Names reach the page only as text nodes.
"use strict";

const MOST_ROWS = 500;
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const order = { field: 3, sign: -1 };
let chosen = null;

function add(parent, tag, attributes = {}, text = "") {
    const space = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
    const child = parent.appendChild(document.createElementNS(space, tag));
    for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
    child.textContent = text;
    return child;
}

function drawCurve(figure, colour, [k, length, beforeId, afterId, loopsId]) {
    const [before, after, loops] = [beforeId, afterId, loopsId].map(id => data.arrays[id]);
    const [left, right, top, bottom] = [30, 296, 8, 140];
    const peak = Math.max(k, ...before);
    const x = share => left + share * (right - left);
    const y = pressure => bottom - pressure / peak * (bottom - top);
    const steps = points => points.map((p, i) => `V${y(p)}H${x((i + 1) / points.length)}`).join("");
    const svg = add(figure, "svg", { viewBox: "0 0 300 158", role: "img" });
    for (let i = 0; i < loops.length; i += 2) {
        const [start, end] = [x(loops[i] / length), x((loops[i + 1] + 1) / length)];
        add(svg, "rect", { x: start, width: end - start, y: top, height: bottom - top, opacity: 0.06 });
    }
    const start = `M${left} ${bottom}`;
    add(svg, "path", { d: start + steps(before), fill: "none", stroke: "#777" });
    add(svg, "path", { d: `${start}${steps(after)}V${bottom}Z`, fill: colour, "fill-opacity": 0.3, stroke: colour });
    add(svg, "path", { d: `M${left} ${y(k)}H${right}`, stroke: "#000", "stroke-dasharray": "4 3" });
    for (const pressure of new Set([0, k, y(k) - y(peak) > 10 ? peak : k]))
        add(svg, "text", { x: left - 4, y: y(pressure) + 4, "text-anchor": "end" }, pressure);
    add(svg, "text", { x: right, y: bottom + 14, "text-anchor": "end" }, `${length} instructions`);
}

function showCurves(group) {
    const box = byId("curves");
    box.replaceChildren();
    add(box, "h3", {}, `${data.shaders[chosen][0]}, ${group.label}`);
    const curves = data.curves[chosen];
    add(box, "p", {}, curves
        ? "Pressure in registers. Grey line: before spilling; colour: after; dashed: k; shaded: loops."
        : "This page has room only for the curves of the shaders with the greatest pressure. " +
          "Draw this one with spillbench plot pressure SHADER.");
    for (const column of curves ? group.columns : []) {
        const figure = add(box, "figure");
        add(figure, "figcaption", {}, `${column.label}: ${column.figures[chosen]}`);
        if (curves[column.index]) drawCurve(figure, column.colour, curves[column.index]);
        const scalars = curves[column.index]?.[5];
        if (!scalars) continue;
        add(figure, "div", {}, "scalar registers");
        drawCurve(figure, column.colour, scalars);
    }
}

// A word in a column of numbers, such as "infeasible", comes last in either direction.
function compareRows({ fields: a }, { fields: b }) {
    const [x, y] = [a[order.field], b[order.field]];
    if (typeof x !== typeof y) return typeof x === "number" ? -1 : 1;
    return order.sign * (x < y ? -1 : x > y ? 1 : 0);
}

function showHeader(group) {
    const head = byId("shaders").tHead;
    head.replaceChildren();
    const row = add(head, "tr");
    const names = ["shader", "application", "instructions", "pressure", ...group.columns.map(c => c.label)];
    names.forEach((name, field) => {
        const sort = field !== order.field ? "none" : order.sign > 0 ? "ascending" : "descending";
        const cell = add(row, "th", { class: field > 1 ? "n" : "", "aria-sort": sort });
        add(cell, "button", {}, name).onclick = () => {
            order.sign = field === order.field ? -order.sign : field > 1 ? -1 : 1;
            order.field = field;
            show();
            head.querySelectorAll("button")[field].focus();
        };
    });
}

function showRows(group) {
    const wanted = byId("search").value.toLowerCase();
    const rows = data.shaders
        .map((shader, id) => ({ id, fields: [...shader, group.pressure[id], ...group.columns.map(c => c.figures[id])] }))
        .filter(row => row.fields[0].toLowerCase().includes(wanted))
        .sort(compareRows);
    const decimals = group.columns.some(c => c.figures.some(figure => figure % 1)) ? 2 : 0;
    const body = byId("shaders").tBodies[0];
    body.replaceChildren();
    for (const { id, fields } of rows.slice(0, MOST_ROWS)) {
        const row = add(body, "tr");
        add(add(row, "td"), "a", { href: "#curves" }, fields[0]).onclick = () => {
            chosen = id;
            showCurves(group);
        };
        fields.slice(1).forEach((field, i) => {
            const text = i > 2 && typeof field === "number" ? field.toFixed(decimals) : field;
            add(row, "td", { class: i ? "n" : "" }, text);
        });
    }
    byId("shown").textContent = `Showing ${Math.min(rows.length, MOST_ROWS)} of ${rows.length}.`;
}

function show() {
    const group = data.groups[byId("group").value];
    showHeader(group);
    showRows(group);
    if (chosen !== null) showCurves(group);
}

data.groups.forEach((group, i) => add(byId("group"), "option", { value: i }, group.label));
byId("group").onchange = byId("search").oninput = show;
if (data.groups.length) show();
