import { mapSuccess } from '../../core/failure';
import type { ModelFiles } from '../model-files';
import type { ModelSpec } from '../operations';
import { checkClassifiesTexts, type Classifier, predictionFrom } from './classifier';
import { ExportedModel } from './exported-model';

/** A classifier of any family whose graph we do not build. */
export async function loadExportedClassifier(spec: ModelSpec, files: ModelFiles): Promise<Classifier> {
  checkClassifiesTexts(files.config);
  const model = await ExportedModel.load(spec, files, 'classification');
  return {
    facts: model.facts,
    predict: async (texts) =>
      (await model.run(texts)).map((output) =>
        mapSuccess(output, ({ values }) => predictionFrom([...values], files.config)),
      ),
    release: () => model.release(),
  };
}
