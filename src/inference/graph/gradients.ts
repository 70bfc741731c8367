/** A classifier's forward and backward pass for one text, in float32. The runtime itself cannot differentiate. */
import type { Architecture } from './architecture';
import type { Value } from './builder';
import { layerPart, packedInputs, summedEmbeddings } from './encoder';
import type { LayerNames } from './families';
import { classCount, type Head } from './heads';
import type { Layers } from './layers';
import { Tape } from './tape';

/**
 * Its `scores` are, for each asked token, the length of the gradient by its embedding of the cross-entropy of the answer.
 *
 * @param isIndependent whether each logit goes through a sigmoid of its own. Then only the highest counts.
 */
export function saliencyHead(isIndependent: boolean): Head {
  return {
    name: 'gradients',
    build(layers) {
      const { graph } = layers;
      const tape = new Tape(layers, () => false);
      const { op, times } = tape;
      const { embedded, logits, asked } = classify(layers, tape);
      const highest = op('Hardmax', logits);
      const errors = isIndependent
        ? times(highest, op('Sub', op('Sigmoid', logits), op('Relu', op('Sign', logits))))
        : op('Sub', op('Softmax', logits), highest);
      tape.backFrom(logits, errors);
      graph.output(
        'scores',
        'FLOAT',
        op('ReduceL2', layers.rows(tape.gradientBy(embedded), asked), graph.integers(-1)),
      );
    },
  };
}

/** Its `scores` are the gradients of the answer's negative entropy by the `lastLayerWeights`, end to end. */
export function certaintyHead(isIndependent: boolean): Head {
  return {
    name: 'gradients',
    build(layers) {
      const { graph } = layers;
      const names = lastLayerWeights(layers.architecture);
      const tape = new Tape(layers, (name) => names.includes(name));
      const { op, times, sum } = tape;
      const { logits } = classify(layers, tape);
      const shares = op(isIndependent ? 'Sigmoid' : 'Softmax', logits);
      const errors = isIndependent
        ? times(logits, shares, op('Sub', 1, shares))
        : times(shares, op('Sub', logits, sum(times(shares, logits))));
      tape.backFrom(logits, errors);
      const flat = names.map((name) => op('Reshape', tape.gradientBy(name), graph.integers(1, -1)));
      graph.output('scores', 'FLOAT', graph.node('Concat', flat, { axis: 1 }));
    },
  };
}

export function lastLayerWeights(architecture: Architecture): string[] {
  return (Object.keys(architecture.family.layer) as (keyof LayerNames)[])
    .filter((part) => part !== 'stack')
    .map((part) => layerPart(architecture, architecture.layers - 1, part))
    .flatMap((name) => [`${name}.weight`, `${name}.bias`]);
}

function classify(layers: Layers, tape: Tape): { embedded: Value; logits: Value; asked: Value } {
  const { architecture, checkpoint } = layers;
  const { family, embedding, hidden, inner, activation } = architecture;
  const inputs = packedInputs(layers.graph);
  const embedded = summedEmbeddings(layers, inputs);
  let states = tape.normalized(embedded, `${family.prefix}.embeddings.LayerNorm`, embedding);
  if (embedding !== hidden) states = tape.linear(states, [`${family.prefix}.embeddings_project`, hidden, embedding]);
  for (let index = 0; index < architecture.layers; index++) {
    const named = (part: keyof LayerNames): string => layerPart(architecture, index, part);
    const square = (x: Value, part: keyof LayerNames): Value => tape.linear(x, [named(part), hidden, hidden]);
    const context = tape.attention(square(states, 'query'), square(states, 'key'), square(states, 'value'));
    const attended = tape.normalized(
      tape.add(square(context, 'attentionOutput'), states),
      named('attentionNorm'),
      hidden,
    );
    const expanded = tape.activated(tape.linear(attended, [named('inner'), inner, hidden]), activation);
    const output = tape.linear(expanded, [named('output'), hidden, inner]);
    states = tape.normalized(tape.add(output, attended), named('outputNorm'), hidden);
  }
  const { dense, output } = family.classifier;
  const pooled = tape.activated(
    tape.linear(tape.firstRow(states), [dense, hidden, hidden]),
    family.classifier.activation,
  );
  return {
    embedded,
    asked: inputs.asked,
    logits: tape.linear(pooled, [output, classCount(checkpoint, architecture), hidden]),
  };
}
