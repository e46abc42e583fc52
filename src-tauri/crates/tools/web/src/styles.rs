//! The style sheets that a page links to, since they may strike out a price.

use deskhand_documents::{html::Linked, limits::STYLE_SHEET_BYTES};
use deskhand_net::{Http, Planned, Request, Url};
use deskhand_tool::PlanCx;
use futures::{StreamExt, stream::FuturesUnordered};

use crate::limits;

pub(crate) struct Site<'a> {
    pub http: &'a Http,
    /// The approved request for the page.
    pub request: &'a Planned,
    pub cx: &'a PlanCx,
}

impl Site<'_> {
    /// `page` is where the redirects led.
    pub async fn styles(&self, html: &str, page: &Url) -> Linked {
        let (mut linked, mut loading) = (Linked::of(html, page), FuturesUnordered::new());
        let all = async {
            loop {
                while let Some(url) = linked.next_pending() {
                    loading.push(self.sheet(url, page));
                }
                match loading.next().await {
                    Some(Some((url, bytes))) => linked.add(&url, &bytes),
                    Some(None) => {}
                    None => return,
                }
            }
        };
        // The page's note tells of those that are missing.
        let _ = tokio::time::timeout(limits::STYLE_SHEETS_TIME, all).await;
        linked
    }

    async fn sheet(&self, url: Url, page: &Url) -> Option<(Url, Vec<u8>)> {
        let reply = if url.origin() == page.origin() && url.origin() != self.request.url().origin()
        {
            let request = Request::get(url.as_str()).ok()?;
            self.http.follow_up(request, self.cx).await
        } else {
            self.request.beside(&url).ok()?.send().await
        };
        let (mut reply, mut bytes) = (reply.ok()?.success().await.ok()?, Vec::new());
        // Many a site answers any address with a page.
        (reply.media_type() != "text/html").then_some(())?;
        while let Some(chunk) = reply.chunk().await.ok()? {
            bytes.extend(chunk);
            (bytes.len() as u64 <= STYLE_SHEET_BYTES).then_some(())?;
        }
        Some((url, bytes))
    }
}
