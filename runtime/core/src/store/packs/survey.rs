//! Which packs the files of a folder name.

use crate::store::executor::read_in_batches;
use crate::store::slot::main_of;
use crate::store::{AsyncStore, slot_of};
use crate::{Error, ErrorKind, Header, Result};
use std::collections::HashSet;

/// A survey starts again when a file comes or goes meanwhile, as in a rename.
const ATTEMPTS: usize = 3;

#[derive(Default)]
pub(super) struct Survey {
    /// The names of the packs.
    pub named: HashSet<String>,
    /// For each file that may be a save and does not say what it names: its name and a checksum.
    pub unreadable: Vec<String>,
}

enum Finding {
    Save(Box<Header>),
    Unreadable(u32),
    Foreign,
    Gone,
}

impl AsyncStore {
    /// Every save in the folder counts, whatever its name: a player's or a sync client's copy too.
    pub(super) async fn survey(&self) -> Result<Survey> {
        let mut files = self.sorted_files().await?;
        for _ in 0..ATTEMPTS {
            let survey = self.survey_of(&files).await;
            let before = std::mem::replace(&mut files, self.sorted_files().await?);
            if let Some(survey) = survey.filter(|_| before == files) {
                return Ok(survey);
            }
        }
        Err(Error::new(ErrorKind::Conflict, "the folder keeps changing"))
    }

    async fn sorted_files(&self) -> Result<Vec<String>> {
        let mut files = self.backend.list(&self.folder).await?;
        files.sort_unstable();
        Ok(files)
    }

    async fn survey_of(&self, files: &[String]) -> Option<Survey> {
        // A save moves from a slot's file to its backup, so the backups are read last.
        let (beside, own): (Vec<_>, Vec<_>) = files.iter().partition(|it| main_of(it).is_some());
        let (mut survey, mut packs) = (Survey::default(), HashSet::new());
        for files in [own, beside] {
            let findings = read_in_batches(files.len(), |index| self.look_at(files[index])).await;
            for (file, finding) in files.iter().zip(findings) {
                match finding {
                    Finding::Save(header) => packs.extend(header.packs()),
                    Finding::Unreadable(sum) => survey.unreadable.push(format!("{file}/{sum:08x}")),
                    Finding::Foreign => {}
                    Finding::Gone => return None,
                }
            }
        }
        survey.named.extend(packs.iter().map(|it| it.file_name()));
        Some(survey)
    }

    async fn look_at(&self, file: &str) -> Finding {
        let head = match self.read_head(&format!("{}{file}", self.folder)).await {
            Ok(Some(head)) => head,
            Ok(None) => return Finding::Gone,
            Err(_) => return Finding::Unreadable(0),
        };
        let is_ours = slot_of(main_of(file).unwrap_or(file)).is_some();
        match Header::from_bytes(&head.bytes) {
            Ok(header) => Finding::Save(Box::new(header)),
            Err(error) if !is_ours && error.kind() == ErrorKind::NotASave => Finding::Foreign,
            Err(_) => Finding::Unreadable(crc32fast::hash(&head.bytes)),
        }
    }
}
