import { onnx } from 'onnx-proto';

/** The name of a tensor in the graph. */
export type Value = string;

/** An optional input that is left out. */
export const ABSENT: Value = '';

/** Where a weight's bytes are: a file, or a buffer that is handed to the runtime under that name. */
export interface WeightLocation {
  readonly location: string;
  readonly offset: number;
  readonly length: number;
}

type Attributes = Readonly<Record<string, number | number[] | string | { float: number }>>;
type ElementType = 'DOUBLE' | 'FLOAT' | 'FLOAT16' | 'INT8' | 'INT32' | 'INT64';

export interface GraphNode {
  readonly type: string;
  readonly inputs: readonly Value[];
  readonly attributes: Attributes;
  readonly output: Value;
}

const { DataType, DataLocation } = onnx.TensorProto;
const { AttributeType } = onnx.AttributeProto;
const FUSED_DOMAIN = 'com.microsoft';

/** Writes an ONNX graph, one node at a time. It knows nothing of transformers. */
export class GraphBuilder {
  /** The computation so far, from which a backward pass can be written. */
  readonly nodes: GraphNode[] = [];
  private readonly encoded: onnx.INodeProto[] = [];
  private readonly inputs: onnx.IValueInfoProto[] = [];
  private readonly outputs: onnx.IValueInfoProto[] = [];
  private readonly initializers = new Map<Value, onnx.ITensorProto>();

  input(name: string, type: ElementType, axes: readonly string[]): Value {
    const shape = { dim: axes.map((dimParam) => ({ dimParam })) };
    this.inputs.push({ name, type: { tensorType: { elemType: DataType[type], shape } } });
    return name;
  }

  output(name: string, type: ElementType, value: Value): void {
    this.encoded.push({ opType: 'Identity', input: [value], output: [name] });
    this.outputs.push({ name, type: { tensorType: { elemType: DataType[type] } } });
  }

  /** Matrices stay outside the model, because a protobuf holds 2 GB at most and would be one more copy. */
  weight(name: string, dims: readonly number[], where: WeightLocation): Value {
    this.initializers.set(name, {
      name,
      dims: [...dims],
      dataType: DataType.FLOAT,
      dataLocation: DataLocation.EXTERNAL,
      externalData: Object.entries(where).map(([key, value]) => ({ key, value: String(value) })),
    });
    return name;
  }

  inlineWeight(name: string, dims: readonly number[], values: Float32Array | Int8Array | Uint8Array): Value {
    const bytes = values instanceof Int8Array ? DataType.INT8 : DataType.UINT8;
    const dataType = values instanceof Float32Array ? DataType.FLOAT : bytes;
    this.initializers.set(name, { name, dims: [...dims], dataType, rawData: new Uint8Array(values.buffer) });
    return name;
  }

  integers(...values: number[]): Value {
    const name = values.length > 8 ? `integers ${this.initializers.size}` : `[${values.join()}]`;
    this.initializers.set(name, { name, dims: [values.length], dataType: DataType.INT64, int64Data: values });
    return name;
  }

  scalar(value: number): Value {
    const name = `(${value})`;
    this.initializers.set(name, { name, dims: [], dataType: DataType.FLOAT, floatData: [value] });
    return name;
  }

  /** A number among the operands stands for a float32 scalar. */
  node(opType: string, operands: readonly (Value | number)[], attributes: Attributes = {}, domain = ''): Value {
    const inputs = operands.map((operand) => (typeof operand === 'number' ? this.scalar(operand) : operand));
    const name = `${opType}_${this.encoded.length}`;
    const attribute = Object.entries(attributes).map(([key, value]) => {
      if (typeof value === 'number') return { name: key, type: AttributeType.INT, i: value };
      if (typeof value === 'string') return { name: key, type: AttributeType.STRING, s: Buffer.from(value) };
      if (Array.isArray(value)) return { name: key, type: AttributeType.INTS, ints: value };
      return { name: key, type: AttributeType.FLOAT, f: value.float };
    });
    this.encoded.push({ name, opType, domain, input: inputs, output: [name], attribute });
    this.nodes.push({ type: opType, inputs, attributes, output: name });
    return name;
  }

  times(first: Value, ...factors: (Value | number)[]): Value {
    return factors.reduce<Value>((product, factor) => this.node('Mul', [product, factor]), first);
  }

  /** The columns of each row's largest values, largest first. */
  topColumns(rows: Value, count: number): Value {
    const name = `TopK_${this.encoded.length}`;
    this.encoded.push({ name, opType: 'TopK', input: [rows, this.integers(count)], output: [`${name}_values`, name] });
    return name;
  }

  cast(value: Value, type: ElementType): Value {
    return this.node('Cast', [value], { to: DataType[type] });
  }

  /** One of ONNX Runtime's own operators, each of which does the work of several standard ones. */
  fused(opType: string, inputs: readonly Value[], attributes: Attributes = {}): Value {
    return this.node(opType, inputs, attributes, FUSED_DOMAIN);
  }

  finish(): Uint8Array {
    return onnx.ModelProto.encode({
      irVersion: 8,
      opsetImport: [
        { domain: '', version: 18 },
        { domain: FUSED_DOMAIN, version: 1 },
      ],
      graph: {
        name: 'model',
        node: this.encoded,
        input: this.inputs,
        output: this.outputs,
        initializer: [...this.initializers.values()],
      },
    }).finish();
  }
}
