//! Which model is meant, where it is, and the key for it.

mod failure;
mod frames;
mod reply;

use askfirst_effects::Variables;
use askfirst_gate::Reach;
use askfirst_mcp::http;
use genai::adapter::AdapterKind;
use genai::resolver::{AuthData, Endpoint};
use genai::{Headers, ModelIden, ServiceTarget};
use reqwest::Url;

pub(crate) use failure::{ModelFailure, Remedy};
pub(crate) use reply::ModelReply;

use crate::{AgentError, text};

const HOW_TO_CHOOSE: &str = "no model is chosen. Give one, with its key in the environment:
  --model claude-…   and ANTHROPIC_API_KEY
  --model gpt-…      and OPENAI_API_KEY
  --model gemini-…   and GEMINI_API_KEY
  --model ollama::NAME
  --model NAME --base-url http://localhost:8080/v1   for any OpenAI-compatible server
To keep the choice, put it in ~/.askfirst/permissions.toml:
  [agent]
  model = \"NAME\"";

/// The providers whose own tools read an address from the environment, and the path that those add to it.
const ADDRESSES: [(AdapterKind, &str, &str); 5] = [
    (AdapterKind::Anthropic, "ANTHROPIC_BASE_URL", "v1/"),
    (AdapterKind::Gemini, "GOOGLE_GEMINI_BASE_URL", "v1beta/"),
    (AdapterKind::Ollama, "OLLAMA_HOST", ""),
    (AdapterKind::OpenAI, "OPENAI_BASE_URL", ""),
    (AdapterKind::OpenAIResp, "OPENAI_BASE_URL", ""),
];

/// A model that can be asked for replies.
pub struct Model {
    name: String,
    address: Url,
    target: ServiceTarget,
    client: genai::Client,
}

impl Model {
    /// With `base_url`, the model of that OpenAI-compatible server. Without, `name` tells the provider.
    pub fn choose(
        name: Option<&str>,
        base_url: Option<&str>,
        reach: Reach,
        variables: &Variables,
    ) -> Result<Model, AgentError> {
        let name = name.map(str::trim).filter(|name| !name.is_empty());
        // A server that has one model ignores the name.
        let name = name.or(base_url.map(|_| "default")).ok_or_else(|| AgentError::Model(HOW_TO_CHOOSE.into()))?;
        let mut target =
            base_url.map_or_else(|| of_provider(name, variables), |url| of_server(name, url, variables))?;
        let address = folder_at(target.endpoint.base_url(), "the model's address")?;
        if reach == Reach::Local && !http::is_loopback(&address) {
            return Err(AgentError::Model(format!(
                "Local keeps everything on this machine, and {name} is at {}; use --model ollama::NAME, or \
                 --base-url with a loopback address",
                address.origin().ascii_serialization()
            )));
        }
        if let AuthData::FromEnv(key) = &target.auth {
            let value =
                variable(variables, key).ok_or_else(|| AgentError::Model(format!("{name} needs a key: set {key}")))?;
            target.auth = AuthData::from_single(value);
        }
        let web = http::client_for(&address).build().map_err(|error| AgentError::Model(text::with_causes(&error)))?;
        let client = genai::Client::builder().with_reqwest(web).build().map_err(unusable)?;
        Ok(Model { name: name.to_owned(), address, target, client })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }
}

/// No provider's key goes to a server that the user merely named.
fn of_server(name: &str, base_url: &str, variables: &Variables) -> Result<ServiceTarget, AgentError> {
    let base = folder_at(base_url, "the base URL")?;
    let mut url = base.clone();
    url.set_path(&format!("{}chat/completions", base.path()));
    let headers =
        variable(variables, "ASKFIRST_API_KEY").map(|key| Headers::from(("Authorization", format!("Bearer {key}"))));
    Ok(ServiceTarget {
        endpoint: Endpoint::from_owned(base.as_str()),
        auth: AuthData::RequestOverride { url: url.into(), headers: headers.unwrap_or_default() },
        model: ModelIden::new(AdapterKind::OpenAI, name.to_owned()),
    })
}

fn of_provider(name: &str, variables: &Variables) -> Result<ServiceTarget, AgentError> {
    // genai tells a provider's own address only through a client, which sends nothing here.
    let web = http::client_for(&folder_at("http://localhost", "")?).build().map_err(unusable)?;
    let client = genai::Client::builder().with_reqwest(web).build().map_err(unusable)?;
    let resolved = futures_util::FutureExt::now_or_never(client.resolve_service_target(name));
    let mut target = resolved.ok_or_else(|| unusable("its provider is not known"))?.map_err(unusable)?;
    let kind = target.model.adapter_kind;
    if let Some((_, source, path)) = ADDRESSES.iter().find(|(provider, ..)| *provider == kind)
        && let Some(address) = variable(variables, source)
    {
        let address = if kind == AdapterKind::Ollama { ollama_address(address) } else { address };
        target.endpoint = Endpoint::from_owned(format!("{}{path}", folder_at(&address, source)?));
    }
    if kind == AdapterKind::Gemini
        && variable(variables, "GEMINI_API_KEY").is_none()
        && variable(variables, "GOOGLE_API_KEY").is_some()
    {
        target.auth = AuthData::from_env("GOOGLE_API_KEY");
    }
    Ok(target)
}

/// Ollama takes `HOST` and `HOST:PORT` too.
fn ollama_address(host: String) -> String {
    match host.rsplit_once(':') {
        _ if host.contains("://") => host,
        Some((_, port)) if port.parse::<u16>().is_ok() => format!("http://{host}"),
        _ => format!("http://{host}:11434"),
    }
}

/// `address` with a closing slash, so that a path can be added to it.
fn folder_at(address: &str, source: &str) -> Result<Url, AgentError> {
    let mut url = http::web_address(address).ok_or_else(|| {
        AgentError::Model(format!("{source} must begin with http:// or https://, and is {address:?}"))
    })?;
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

fn variable(variables: &Variables, name: &str) -> Option<String> {
    variables.get(name).map(str::trim).filter(|value| !value.is_empty()).map(str::to_owned)
}

fn unusable(why: impl std::fmt::Display) -> AgentError {
    AgentError::Model(format!("the model cannot be used: {why}"))
}
