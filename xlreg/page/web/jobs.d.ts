// What xlreg/jobs takes and gives.

type Value = string | number | boolean | string[] | StoredFile | undefined;
type Values = { [name: string]: Value };

/** A file that Python has been handed, and the options by which it is read. */
interface StoredFile {
  path: string;
  options: Values;
}

interface JobRequest {
  source?: { path: string; pasted: boolean } | { example: string };
  options?: Values;
  model?: string;
  models?: string[];
  picked?: Picked;
  inputs?: Values;
}

interface Field {
  name: string;
  label: string;
  help: string;
  kind: "switch" | "text" | "menu" | "file";
  value: string | boolean | StoredFile;
  choices: { label: string; value: string }[];
}

/** A button. It sets options, or changes the model, or both; or it sets its panel's inputs. */
interface Choice {
  label: string;
  options?: Values;
  model?: string;
  inputs?: Values;
}

interface Offer {
  text: string;
  choices: Choice[];
  fields: Field[];
}

interface Problem {
  message: string;
  choices?: Choice[];
  rows?: Table;
}

interface Table {
  kind: "table";
  title: string;
  header: string[];
  rows: string[][];
  numeric: boolean[];
  marked?: [row: number, column: number];
}

interface Axis {
  title: string;
  kind: "number" | "date" | "percent" | "category";
  categories: string[];
}

interface Series {
  name: string;
  mark: "points" | "line" | "band" | "bars";
  x: number[];
  y: (number | undefined)[];
  y_high: (number | undefined)[];
  rows: number[];
}

interface Plot {
  title: string;
  caption: string;
  x: Axis;
  y: Axis;
  series: Series[];
}

type Section =
  | Table
  | { kind: "remarks"; title: string; lines: string[] }
  | { kind: "code"; title: string; text: string; help: string }
  | { kind: "charts"; title: string; charts: Plot[] };

/** Its job gives a file's name and content. */
interface Download {
  label: string;
  job: string;
  inputs: Values;
}

interface View {
  headline: string[];
  offers: Offer[];
  downloads: Download[];
  sections: Section[];
}

/** A part of the result that a job of its own works out, from its fields, while it is open. */
interface Panel {
  job: string;
  title: string;
  open: boolean;
  slow: boolean;
  fields: Field[];
}

interface ColumnSummary {
  name: string;
  kind: string;
  gaps: string;
  values: string;
  shape: number[];
}

interface Description {
  title: string;
  sheet?: Field;
  reading: Field[];
  options: Field[];
  problems: Problem[];
  table?: { columns: ColumnSummary[]; preview: Table; notes: string[]; model: string; size: string };
}

interface Picked {
  response: string;
  terms: string[];
  intercept: boolean;
}

/** A column, or a typed term, with the forms that it can take in the model. */
interface Candidate {
  label: string;
  column: string | null;
  term: string;
  menu: { label: string; term: string; group: string }[];
}

interface Picks {
  model: string;
  picked: Picked;
  responses: Candidate[];
  predictors: Candidate[];
}

interface Examples {
  tables: Record<"name" | "label" | "about" | "model", string>[];
  lessons: Download[];
}

interface Results {
  describe: Description;
  picks: Picks;
  fit: View & { panels: Panel[] };
}

type Outcome<Result> = (Result & { error?: undefined }) | { error: Problem };

declare const Chart: typeof import("chart.js").Chart;
