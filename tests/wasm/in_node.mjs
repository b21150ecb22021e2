// Makes the calls that random_modules.py lists, in Node's own engine, and prints what came of each.
import { readFileSync } from "node:fs";

const I32 = 0x7f, I64 = 0x7e, F32 = 0x7d, F64 = 0x7c;
const view = new DataView(new ArrayBuffer(8));

function valueOf(type, hex) {
    view.setBigUint64(0, BigInt(`0x${hex}`), true);
    const read = { [I32]: "getInt32", [I64]: "getBigInt64", [F32]: "getFloat32", [F64]: "getFloat64" };
    return view[read[type]](0, true);
}

function bitsOf(type, value) {
    view.setBigUint64(0, 0n);
    const write = { [I32]: "setInt32", [I64]: "setBigInt64", [F32]: "setFloat32", [F64]: "setFloat64" };
    view[write[type]](0, value, true);
    return view.getBigUint64(0, true).toString(16);
}

function run({ path, calls }) {
    let printed;
    const log = (type) => (value) => printed.push(bitsOf(type, value));
    const imports = { "log-i32": log(I32), "log-i64": log(I64), "log-f32": log(F32), "log-f64": log(F64) };
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(path)),
        { "fuzzing-support": imports });
    const trace = calls.map(({ name, parameters, values, results }) => {
        printed = [];
        try {
            const given = [exports[name](...parameters.map((type, i) => valueOf(type, values[i])))].flat();
            return [name, printed, results.map((type, i) => bitsOf(type, given[i]))];
        } catch (error) {
            if (!(error instanceof WebAssembly.RuntimeError)) throw error;
            return [name, printed, "trap"];
        }
    });
    const hash = new Uint8Array(exports.memory.buffer).reduce((sum, byte) => (Math.imul(sum, 31) + byte) >>> 0, 0);
    return [...trace, hash];
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(run)));
