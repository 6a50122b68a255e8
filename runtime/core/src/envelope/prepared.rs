//! The last part of a section's load: its decoding, in which serde values are matched by name.

use super::section::Payload;
use super::{Section, Usage};
use crate::wire::described::scope::{self, Findings};
use crate::wire::matching::Loss;
use crate::wire::migrate::Change;
use crate::wire::trial::TrialLoad;
use crate::wire::{Limits, Policy};
use crate::{Error, ErrorKind, Report, Result, unwind};
use std::sync::Arc;

/// A section in the shape of the type that is about to be decoded from it.
pub(super) struct Prepared {
    pub(super) section: Section,
    pub(super) plain: Arc<Vec<u8>>,
    pub(super) change: Change,
    pub(super) is_from_earlier_version: bool,
    pub(super) report: Report,
}

impl Prepared {
    /// Lets `decode` read the payload. The serde values that differed from their types are then in
    /// the report, and in today's form in the section.
    pub(super) fn decode<R>(
        &mut self,
        policy: &Policy<'_>,
        decode: impl FnOnce(&[u8], &Limits) -> Result<R>,
    ) -> Result<R> {
        let (value, findings) = self.read(policy, decode)?;
        self.adopt(findings);
        Ok(value)
    }

    /// Brings the serde values to today's form, for a caller that decodes the bare payload later.
    pub(super) fn match_serde_values(
        &mut self,
        policy: &Policy<'_>,
        load: TrialLoad,
    ) -> Result<()> {
        if !self.section.descriptions.has_serde_values() {
            return Ok(());
        }
        let ((), findings) = self.read(policy, |it, limits| unwind::guard(|| load(it, limits)))?;
        if findings.is_incomplete {
            self.section.note(Usage::Failed);
            let message = "a serde value has changed under a hand-written conversion";
            let hint = "convert it with a `change` in a schema";
            return Err(Error::new(ErrorKind::Mismatch, message).with_hint(hint));
        }
        self.adopt(findings);
        Ok(())
    }

    fn read<R>(
        &self,
        policy: &Policy<'_>,
        decode: impl FnOnce(&[u8], &Limits) -> Result<R>,
    ) -> Result<(R, Findings)> {
        let decode = || decode(&self.plain, &policy.limits);
        let descriptions = &self.section.descriptions;
        let (value, findings) = scope::reading(&self.plain, descriptions, policy.lossy, decode);
        let value = value.inspect_err(|_| self.section.note(Usage::Failed))?;
        Ok((value, findings))
    }

    fn adopt(&mut self, mut findings: Findings) {
        let section = &mut self.section;
        if let Some((payload, descriptions)) = findings.rewrite(&self.plain, &section.descriptions)
        {
            self.plain = Arc::new(payload);
            section.payload = Payload::Plain(Arc::clone(&self.plain));
            (section.descriptions, section.trial) = (descriptions, None);
            self.change = self.change.max(Change::Final);
        }
        // Within one version, an earlier build must not strip what a later one added.
        if let (Loss::Forced, _) | (Loss::Dropped, false) =
            (findings.loss(), self.is_from_earlier_version)
        {
            section.note(Usage::Lossy);
            (self.change, section.provenance) = (Change::Lossy, None);
        }
        self.report.append(findings.report);
    }
}
