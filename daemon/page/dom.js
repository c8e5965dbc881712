/* Makes elements. A string always becomes text, so nothing on this page parses markup. */

const SVG = "http://www.w3.org/2000/svg";

/* Children may be nested in arrays. False, null and undefined are left out. */
function nodesOf(children) {
    return children.flat(Infinity).filter((child) => child !== false && child != null);
}

function setAttributes(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function")
            element.addEventListener(name.replace(/^on/, ""), value);
        else if (value !== false && value != null)
            element.setAttribute(name, value === true ? "" : value);
    }
}

function build(create, selector, contents) {
    const [tag, ...classes] = selector.split(".");
    const element = create(tag);
    if (classes.length)
        element.classList.add(...classes);
    if (contents[0] && contents[0].constructor === Object)
        setAttributes(element, contents.shift());
    element.append(...nodesOf(contents));
    return element;
}

/* As html("a.button", { href, onclick }, "Open"). The attributes may be left out. */
export function html(selector, ...contents) {
    return build((tag) => document.createElement(tag), selector, contents);
}

export function svg(selector, ...contents) {
    return build((tag) => document.createElementNS(SVG, tag), selector, contents);
}

export function fill(element, ...children) {
    element.replaceChildren(...nodesOf(children));
}

/* Leaves the same text alone, so that a live region does not say it again. */
export function setText(element, text) {
    if (element.textContent !== text)
        element.textContent = text;
}
