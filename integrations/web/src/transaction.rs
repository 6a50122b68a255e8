//! One transaction, on a connection of its own.
//!
//! No connection is kept between operations. So none goes stale when the player clears the site's
//! data, and none blocks another tab from deleting the database.

use crate::js;
use js_sys::{Array, Function, Promise};
use savegame::{Error, ErrorKind, Result};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{IdbDatabase, IdbFactory, IdbObjectStore, IdbRequest, IdbTransaction};

const LAYOUT_VERSION: u32 = 1;
const HEADS: &str = "heads";
const TAILS: &str = "tails";

#[derive(Clone, Copy)]
pub(crate) enum Mode {
    Read,
    Write,
}

#[derive(Clone)]
pub(crate) struct Transaction {
    inner: IdbTransaction,
    pub(crate) heads: IdbObjectStore,
    pub(crate) tails: IdbObjectStore,
}

impl Transaction {
    /// The transaction takes requests only until its caller next waits.
    pub(crate) async fn begin(name: &str, mode: Mode) -> Result<Self> {
        let Some(factory) = js::global::<IdbFactory>(&["indexedDB"]) else {
            let message = "the browser gives this page no IndexedDB";
            return Err(Error::new(ErrorKind::Io, message).with_hint("let the site store data"));
        };
        let database = connect(&factory, name).await.map_err(js::opening_error)?;
        let begun = Self::on(&database, mode);
        // This takes effect once the transaction has ended.
        database.close();
        begun.map_err(js::opening_error)
    }

    fn on(database: &IdbDatabase, mode: Mode) -> Result<Self, JsValue> {
        let mode = match mode {
            Mode::Read => "readonly",
            Mode::Write => "readwrite",
        };
        // By default a browser reports a commit before it is on the disk. web-sys has this option
        // only among its unstable APIs.
        let options = js::object(&[("durability", "strict".into())]);
        let stores = Array::of2(&HEADS.into(), &TAILS.into());
        let begin: Function = js_sys::Reflect::get(database, &"transaction".into())?.into();
        let inner = begin.call3(database, &stores, &mode.into(), &options)?;
        let inner: IdbTransaction = inner.into();
        Ok(Self {
            heads: inner.object_store(HEADS)?,
            tails: inner.object_store(TAILS)?,
            inner,
        })
    }

    /// Waits for the commit. A request's own success says nothing: a full quota shows only here.
    pub(crate) async fn committed(&self) -> Result<()> {
        let ended = Promise::new(&mut |resolve, reject| {
            self.inner.set_oncomplete(Some(&resolve));
            self.inner.set_onabort(Some(&reject));
        });
        let ended = JsFuture::from(ended).await;
        ended
            .map(drop)
            .map_err(|_| js::error(self.inner.error().into()))
    }

    /// Gives `step` the result of `request`, to make further requests. If it fails, the whole
    /// transaction is undone.
    pub(crate) async fn finish_with(
        &self,
        request: IdbRequest,
        step: impl FnOnce(&Self, JsValue) -> Result<()> + 'static,
    ) -> Result<()> {
        let (sender, mut failure) = futures_channel::oneshot::channel();
        let (transaction, answered) = (self.clone(), request.clone());
        // A callback, since a transaction commits by itself when one returns with nothing to do.
        let on_success = Closure::once(move || {
            let result = answered.result().map_err(js::error);
            if let Err(error) = result.and_then(|it| step(&transaction, it)) {
                drop(transaction.inner.abort());
                drop(sender.send(error));
            }
        });
        request.set_onsuccess(Some(on_success.as_ref().unchecked_ref()));
        let committed = self.committed().await;
        failure.try_recv().ok().flatten().map_or(committed, Err)
    }
}

async fn connect(factory: &IdbFactory, name: &str) -> Result<IdbDatabase, JsValue> {
    let request = factory.open_with_u32(name, LAYOUT_VERSION)?;
    let upgrading = request.clone();
    let on_upgrade = Closure::once(move || -> Result<(), JsValue> {
        let database: IdbDatabase = upgrading.result()?.into();
        database.create_object_store(HEADS)?;
        database.create_object_store(TAILS).map(drop)
    });
    request.set_onupgradeneeded(Some(on_upgrade.as_ref().unchecked_ref()));
    let opened = Promise::new(&mut |resolve, reject| {
        request.set_onsuccess(Some(&resolve));
        request.set_onerror(Some(&reject));
    });
    match JsFuture::from(opened).await {
        Ok(_) => Ok(request.result()?.into()),
        Err(_) => Err(request.error()?.into()),
    }
}
