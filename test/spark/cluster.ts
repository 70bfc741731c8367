/** A standalone Spark master and two workers, all on loopback. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { freePort, start } from '../support/daemons';
import { folderWith } from '../support/files';
import { env, virtualEnvironment } from '../support/python';
import { until } from '../support/waiting';

const HOST = '127.0.0.1';

export function sparkTools(): string {
  return virtualEnvironment('spark');
}

/** @param onWorkers variables of the workers, which their executors inherit. */
export async function startCluster(onWorkers: NodeJS.ProcessEnv) {
  const bin = sparkTools();
  const variables = {
    SPARK_LOCAL_IP: HOST,
    SPARK_MASTER_OPTS: '-Dspark.master.rest.enabled=false',
    PYSPARK_PYTHON: join(bin, 'python'),
  };
  const daemon = async (name: string, ...args: string[]) => {
    const page = String(await freePort());
    const all = [`org.apache.spark.deploy.${name}`, '--host', HOST, '--webui-port', page, ...args];
    const own = { ...variables, ...onWorkers, SPARK_LOCAL_DIRS: folderWith() };
    return start(join(bin, 'spark-class'), all, `http://${HOST}:${page}`, '/json/', own);
  };
  const port = String(await freePort());
  const address = `spark://${HOST}:${port}`;
  const master = await daemon('master.Master', '--port', port);
  const worker = () => daemon('worker.Worker', '--cores', '1', '--memory', '1g', '--work-dir', folderWith(), address);
  const workers = [await worker(), await worker()];
  await until('both workers', async () => (await (await fetch(`${master.url}/json/`)).json()).aliveworkers === 2);

  return {
    workers,
    stop: () => [...workers, master].forEach(({ stop }) => stop()),
    async submit(job: string, args: readonly string[], cwd: string) {
      const settings = [`spark.driver.host=${HOST}`, 'spark.ui.enabled=false', 'spark.sql.shuffle.partitions=2'];
      const flags = ['--master', address, '--executor-memory', '900m', ...settings.flatMap((line) => ['--conf', line])];
      const driver = spawn(join(bin, 'spark-submit'), [...flags, job, '--node', process.execPath, ...args], {
        cwd,
        env: { ...env, ...variables, PATH: bin + delimiter + process.env.PATH },
      });
      let log = '';
      for (const stream of [driver.stdout, driver.stderr]) stream.on('data', (chunk) => (log += chunk));
      const [code] = await once(driver, 'close');
      return { code, log };
    },
  };
}
