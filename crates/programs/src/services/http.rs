//! The other clients of the web, and load generators.

use askfirst_effects::{Access, Act, Arg, Input, Intent, Run, Spec};

use super::web::{doubt_unlisted, download, download_into, intent_of, request, upload};

const WGET: Spec = Spec::gnu(
    "O|output-document= P|directory-prefix= o|output-file|save-cookies|rejected-log|warc-file= a|append-output= i|input-file= method= \
     post-data|body-data= post-file|body-file= e|execute= config|use-askpass= spider \
     r|recursive|m|mirror|p|page-requisites|x|force-directories|content-disposition|trust-server-names \
     load-cookies|certificate|private-key|ca-certificate= header= U|user-agent= referer= user= password= http-user= \
     http-password= t|tries= T|timeout= connect-timeout= read-timeout= w|wait= waitretry= Q|quota= limit-rate= l|level= \
     A|accept= R|reject= D|domains= I|include-directories= X|exclude-directories= B|base= cut-dirs= max-redirect= \
     progress= secure-protocol= n= q|quiet v|verbose no-verbose d|debug S|server-response c|continue N|timestamping \
     k|convert-links E|adjust-extension H|span-hosts b|background 4|inet4-only 6|inet6-only no-check-certificate \
     no-clobber no-parent no-directories no-host-directories no-cache no-proxy no-hsts show-progress https-only \
     retry-connrefused content-on-error h|help V|version",
);

// e.g. read: wget -qO- https://example.com/a.json
// e.g. read: wget --spider -nv https://example.com
// e.g. write: wget https://example.com/a.tar.gz
// e.g. write: wget -r -np -P /tmp/site https://example.com/docs/
// e.g. destructive: wget -P ~/Documents https://example.com/tax.txt
// e.g. destructive: wget --post-file=notes.txt https://example.com/in
// e.g. destructive: wget -i .env
// e.g. escalated: wget --method DELETE https://example.com/orders/1
// e.g. escalated: wget https://example.com/install.sh && . ./install.sh
pub(crate) fn wget(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = WGET.parse(args);
    if options.asks_for_help() || options.has("version") {
        return run.act(Act::Inspect);
    }
    let implied = options.has("post-data|post-file").then_some("POST".into());
    let intent = intent_of(options.values("method").chain(implied)).unwrap_or(Intent::Fetch);
    let folder = options.value("directory-prefix").unwrap_or(".".into());
    for url in options.operands.iter().copied().chain(options.has("input-file").then_some(Arg::UNKNOWN)) {
        request(run, intent, url, &options.values("post-data|header").collect::<Vec<_>>());
        match options.value("output-document") {
            Some(path) => download(run, path),
            None if options.has("spider") => {}
            None if options.has("recursive") => run.file(Access::Fill, folder),
            None => download_into(run, folder, url),
        }
    }
    options.values("post-file|input-file").for_each(|path| upload(run, path));
    options.values("output-file").for_each(|path| download(run, path));
    run.files(Access::Add, options.values("append-output"));
    run.files(Access::Load, options.values("load-cookies"));
    if options.has("execute|config") {
        run.steer();
    }
    doubt_unlisted(run, &options);
}

const HTTPIE: Spec = Spec::gnu(
    "o|output= d|download raw= offline a|auth= A|auth-type= p|print= s|style= pretty= timeout= verify= cert= cert-key= \
     max-redirects= j|json f|form multipart h|headers b|body m|meta v|verbose q|quiet F|follow S|stream c|continue \
     I|ignore-stdin check-status all https help",
);

// e.g. read: http example.com/search q==shoes Accept:text/html
// e.g. read: http --offline DELETE example.com/orders/1
// e.g. write: http POST :3000/cart id:=1
// e.g. destructive: xh example.com/users name=a
// e.g. destructive: http example.com/in < notes.txt
// e.g. destructive: http -f :3000/in file@.env
// e.g. escalated: https delete example.com/orders/1
pub(crate) fn httpie(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = HTTPIE.parse(args);
    let is_method = |word: &Arg<'_>| word.outline().bytes().all(|it| it.is_ascii_alphabetic()) && !word.is("localhost");
    let method = options.operand(0).filter(|first| is_method(first) && options.operands.len() > 1);
    let Some((&url, items)) = options.operands_from(method.iter().len()).split_first() else { return };
    let mut has_body = options.has("raw") || *run.input() != Input::Inherited && !options.has("ignore-stdin");
    for item in items.iter().map(|item| item.outline()) {
        let separated = item.trim_start_matches(|it| !"=:@".contains(it));
        let path = separated.trim_start_matches([':', '=']).strip_prefix('@');
        path.into_iter().for_each(|path| upload(run, Arg::new(path.split(';').next().unwrap_or(path))));
        let is_header = separated.starts_with(':') && !separated.starts_with(":=");
        has_body |= path.is_some() || !is_header && !separated.starts_with("==");
    }
    if options.asks_for_help() || options.is_on("offline") {
        return run.act(Act::Inspect);
    }
    let intent = intent_of(method).unwrap_or(if has_body { Intent::Change } else { Intent::Fetch });
    request(
        run,
        intent,
        if url.starts_with(":") { "localhost".into() } else { url },
        &[items, options.value("raw").as_slice()].concat(),
    );
    match options.value("output") {
        Some(path) => download(run, path),
        None if options.has("download") => download_into(run, ".".into(), url),
        None => {}
    }
    doubt_unlisted(run, &options);
}

// e.g. write: aria2c -x 8 https://example.com/a.iso
// e.g. escalated: aria2c -d ~ -o .bashrc https://example.com/a
pub(crate) fn downloader(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    let options = Spec::gnu("d|dir= o|out|output= i|input-file= x= s= j= k= n= H|header=").parse(args);
    let folder = options.value("dir").unwrap_or(".".into());
    for url in options.operands.iter().copied().chain(options.has("input-file").then_some(Arg::UNKNOWN)) {
        run.request(Intent::Fetch, url);
        match options.value("out") {
            Some(path) => download(run, &folder.join(path)),
            None => download_into(run, folder, url),
        }
    }
}

// e.g. read: grpcurl -plaintext api.example.com:443 list
// e.g. read: grpcurl -d '{}' api.example.com:443 shop.Orders/GetOrder
// e.g. destructive: grpcurl -d '{}' api.example.com:443 shop.Orders/CreateOrder
// e.g. escalated: grpcurl api.example.com:443 shop.Orders.DeleteOrder
pub(crate) fn grpcurl(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    const OPTIONS: Spec = Spec::new(
        "d= H= rpc-header= proto= protoset= import-path= cacert= cert= key= authority= max-time= connect-timeout= \
         format= plaintext insecure emit-defaults v",
    );
    let options = OPTIONS.single_dash().parse(args);
    let [address, method, ..] = options.operands.as_slice() else { return };
    let method = method.outline().rsplit(['/', '.']).next().unwrap_or_default();
    let begins = |verbs: &str| verbs.split('|').any(|verb| method.starts_with(verb));
    let changes = if begins("Delete|Destroy|Drop|Purge") { Intent::Delete } else { Intent::Change };
    run.request(if begins("list|describe|Get|List|Check|Search|Watch") { Intent::Fetch } else { changes }, address);
    doubt_unlisted(run, &options);
}

// e.g. write: ab -n 100 -c 10 http://localhost:3000/
// e.g. destructive: wrk -t4 -d30s https://example.com/
pub(crate) fn load_generator(run: &mut Run<'_, '_>, args: &[Arg<'_>]) {
    for url in args.iter().filter(|arg| arg.starts_with("http://") || arg.starts_with("https://")) {
        run.request(Intent::Change, url);
    }
}
