/** The report that the supplier reads. All its counts are those after the verdicts. */
import { basename, resolve } from 'node:path';
import { excerpt, listed } from '../../core/wording/phrases';
import { inert } from '../../core/wording/inert';
import { AuditSections, Examples } from '../audit/html';
import type { ReportKind } from '../report';
import { Coverage, Distribution, hashesOf, Method } from './appendix';
import { Findings } from './findings';
import { Opening } from './opening';
import { pageOf } from './page';
import { Statistics } from './statistics';

export const htmlReport: ReportKind = ({ withText, all }, audit) => {
  const examples = audit && withText ? new Examples(audit) : undefined;
  const [statistics, findings] = [new Statistics(withText), new Findings(withText, all)];
  return {
    count(result) {
      statistics.add(result);
      findings.add(result);
    },
    finding(finding) {
      if (finding.status !== 'unchecked') examples?.add(finding);
      return '';
    },
    async end(summary, scan) {
      const names = scan.discovery.paths.map((path) => (path === '-' ? 'standard input' : basename(resolve(path))));
      const date = new Date().toLocaleDateString('en-GB', { dateStyle: 'long' });
      const body = (
        <>
          <Opening summary={summary} scan={scan} />
          {audit && <AuditSections audit={audit} scan={scan} summary={summary} examples={examples} />}
          {findings.render()}
          <Coverage statistics={statistics} scan={scan} hashes={await hashesOf(statistics.byFile.keys())} />
          <Distribution statistics={statistics} scan={scan} />
          <Method summary={summary} scan={scan} />
        </>
      );
      return pageOf(`${audit ? 'Audit' : 'Scan'} of ${inert(excerpt(listed(names), 120))}, ${date}`, body);
    },
  };
};
