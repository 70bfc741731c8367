import { openPromise } from 'yauzl';
import { Problem } from '../../core/failure';
import { PickleReader } from './pickle';
import { type Extent, indexStateDict, StateDictResolver } from './state-dict';
import { readBytes, type TensorIndex } from './tensor';

/** PyTorch since 1.6: an uncompressed zip with data.pkl and one data/KEY for each storage, under a folder of any name. */
export async function indexTorchZip(file: string): Promise<TensorIndex> {
  const records = await recordsOf(file);
  const read = (name: string): Buffer | undefined => {
    const extent = records.get(name);
    return extent && readBytes(file, extent.start, extent.length);
  };
  if (read('byteorder')?.toString() === 'big') throw new Problem('it is big-endian');
  const pickle = read('data.pkl');
  if (!pickle) throw new Problem('it is a zip file without data.pkl, so not a PyTorch checkpoint');
  const storages = new Map([...records].map(([name, extent]) => [name.replace(/^data\//, ''), extent]));
  return indexStateDict(file, new PickleReader(pickle, new StateDictResolver()).next(), storages);
}

async function recordsOf(file: string): Promise<Map<string, Extent>> {
  const zip = await openPromise(file, { autoClose: false });
  try {
    const records = new Map<string, Extent>();
    for await (const entry of zip.eachEntry()) {
      if (entry.compressionMethod !== 0) throw new Problem('its records are compressed, which PyTorch never does');
      const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      records.set(entry.fileName.replace(/^[^/]*\//, ''), { start: fileDataStart, length: entry.compressedSize });
    }
    return records;
  } finally {
    zip.close();
  }
}
