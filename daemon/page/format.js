/* Times, numbers and names as people say them. Times are in the browser's zone and manner. */

const HOUR = { hour: "numeric", minute: "2-digit" };
const SECOND = { ...HOUR, second: "2-digit" };
const DAY = { month: "short", day: "numeric" };

const formatter = (options) => {
    const format = new Intl.DateTimeFormat(undefined, options);
    return (time) => format.format(new Date(time));
};

export const hourOf = formatter(HOUR);
export const dateOf = formatter({ weekday: "short", ...DAY });
export const dayAndHourOf = formatter({ ...DAY, ...HOUR });
export const secondOf = formatter(SECOND);
const dayAndSecondOf = formatter({ ...DAY, ...SECOND });

/* With the day, unless that is today. */
export function timeOf(time) {
    const today = new Date(time).toDateString() === new Date().toDateString();
    return today ? secondOf(time) : dayAndSecondOf(time);
}

export function durationOf(start, end) {
    const seconds = Math.max(1, Math.round((new Date(end) - new Date(start)) / 1000));
    const minutes = Math.floor(seconds / 60);
    if (minutes >= 60)
        return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
    return minutes ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}

/* Rounded down, so that nothing is called certain. */
export function percent(fraction) {
    return `${Math.min(99, Math.floor(fraction * 100))}%`;
}

export function count(number, noun, plural = `${noun}s`) {
    return `${number.toLocaleString()} ${number === 1 ? noun : plural}`;
}

/* A URL stays as it is. */
export function capital(text) {
    return text.replace(/^(?!\w+:\/\/)./u, (letter) => letter.toUpperCase());
}

/* From one of the daemon's messages. */
export function sentence(message) {
    return message.replace(/([^.?!])$/u, "$1.");
}

function withArticle(label) {
    return `${/^[aeiou]/i.test(label) ? "an" : "a"} ${label}`;
}

export function notA(label) {
    return `Not ${withArticle(label)}`;
}

export function missedA(label) {
    return `Missed ${label === "person" ? "someone" : withArticle(label)}`;
}

/* The facts that there are, on one line. */
export function facts(...items) {
    return items.filter(Boolean).join(" · ");
}
