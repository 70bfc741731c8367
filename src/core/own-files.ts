/** The files that we write, which are never data. Only a file that is named outright is read all the same. */
import { CONFIGURATION_FILE } from './options';
import { VERDICTS_FILE } from './review';

export const STAND_IN_FILE = 'victim.json';

const NAMES = [
  // With the lock, and a draft that an earlier release left behind.
  ...[CONFIGURATION_FILE, VERDICTS_FILE].map((name) => String.raw`${name.replace('.', '\\.')}(\.\d+|\.lock)?`),
  // What is in the folder of a stand-in, a head or a detector.
  String.raw`((victim|head|detector)\.(json|safetensors|hashes)|\w+-[\da-f]{12}\.(bin|safetensors))(\.\d+)?`,
  // A draft of any file.
  String.raw`.*\.rtd-guard-\d+\.tmp`,
];
const OWN_NAME = new RegExp(`^(${NAMES.join('|')})$`);

const REPORT_STARTS = [
  /^\{"type":"(passage","file|summary","version)":/,
  /^\uFEFF?file,row,(line,field,id,label,status|id,action,fault),/,
  /^<!doctype html>\n<html lang="en"><head>.{0,140} content="default-src 'none'; style-src 'unsafe-inline'"\/><title>/,
  /^\{"\$schema":"[^"]*\/sarif-schema-2\.1\.0\.json"/,
];
/** A report that an earlier release wrote may still lie beside the data. */
const TEXT_REPORT_END = /^[\d,]+ (row|passage)s?: [\d,]+ flagged.* cached\)\n[^]*^(classifier|victim) {2,}\S/m;

/** How much of a file's start and of its end tells whether it is a report. */
export const TELLING_LENGTH = 8192;

export function isOwnName(name: string): boolean {
  return OWN_NAME.test(name);
}

export function isOwnReport(start: string, end: string): boolean {
  return REPORT_STARTS.some((pattern) => pattern.test(start)) || TEXT_REPORT_END.test(end);
}
