//! A module's `.tf.json` files, and the resources that they come to.

use serde_json::{Map, Value, json};

use super::{
    Error, Process, Result,
    expression::{Scope, evaluate},
};

const MODELLED_BLOCKS: [&str; 8] =
    ["//", "terraform", "provider", "variable", "locals", "resource", "output", "import"];

/// What a resource's block holds besides its attributes.
const META_ARGUMENTS: [&str; 4] = ["//", "for_each", "depends_on", "provisioner"];

pub struct Module<'a> {
    process: &'a Process<'a>,
    /// All its files as one.
    pub blocks: Value,
    variables: Value,
}

/// One instance of a resource.
pub struct Wanted {
    pub address: String,
    pub kind: String,
    pub attributes: Value,
    pub provisioners: Vec<Value>,
}

/// Inside a resource, where `each` and `self` may mean something.
struct Within<'a> {
    module: &'a Module<'a>,
    each: Value,
    own: Value,
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten().filter(|(name, _)| *name != "//")
}

impl<'a> Module<'a> {
    pub fn read(process: &'a Process<'a>) -> Result<Self> {
        let (mut blocks, mut variables) = (json!({}), json!({}));
        let mut names = process.host.list(&process.path("."))?;
        names.retain(|name| name.iter().count() == 1);
        names.sort_by_key(|name| name.to_string_lossy().ends_with("override.tf.json"));
        for name in names.iter().map(|name| name.to_string_lossy()) {
            let whole = match &*name {
                name if name.ends_with(".tf.json") => &mut blocks,
                name if name.ends_with(".auto.tfvars.json") => &mut variables,
                name if name.ends_with(".tf") || name.ends_with(".tofu") => return Err(Error::Gap("HCL files".into())),
                _ => continue,
            };
            let part = serde_json::from_slice(&process.host.read(&process.path(&name))?);
            json_patch::merge(whole, &part.map_err(|error| Error::said("Invalid JSON", format!("{name}: {error}")))?);
        }
        if let Some((block, _)) = entries(&blocks).find(|(block, _)| !MODELLED_BLOCKS.contains(&block.as_str())) {
            return Err(Error::Gap(format!("`{block}` blocks")));
        }
        Ok(Self { process, blocks, variables })
    }

    pub fn evaluate(&self, value: &Value) -> Result<Value> {
        evaluate(value, &self.scope())
    }

    fn scope(&self) -> Within<'_> {
        Within { module: self, each: Value::Null, own: Value::Null }
    }

    /// Each stands after those that its block mentions.
    pub fn resources(&self) -> Result<Vec<Wanted>> {
        let blocks = entries(&self.blocks["resource"]).flat_map(|(kind, named)| {
            entries(named).map(move |(name, block)| (format!("{kind}.{name}"), kind, block, block.to_string()))
        });
        let (mut waiting, mut wanted): (Vec<_>, _) = (blocks.collect(), Vec::new());
        while !waiting.is_empty() {
            let is_free = |at: &usize| {
                waiting
                    .iter()
                    .enumerate()
                    .all(|(other, (address, ..))| other == *at || !waiting[*at].3.contains(address))
            };
            let next = (0..waiting.len()).find(is_free).ok_or_else(|| Error::said("Cycle", ""))?;
            let (address, kind, block, _) = waiting.remove(next);
            if let Some(odd) = ["count", "lifecycle", "provider"].iter().find(|name| block.get(name).is_some()) {
                return Err(Error::Gap(format!("`{odd}` in a resource")));
            }
            match block.get("for_each") {
                None => wanted.push(self.instance(address, kind, block, Value::Null)?),
                Some(all) => {
                    for (key, value) in entries(&self.evaluate(all)?) {
                        let each = json!({"key": key, "value": value});
                        wanted.push(self.instance(format!("{address}[{key:?}]"), kind, block, each)?);
                    }
                }
            }
        }
        Ok(wanted)
    }

    fn instance(&self, address: String, kind: &str, block: &Value, each: Value) -> Result<Wanted> {
        let mut scope = Within { each, ..self.scope() };
        let own = entries(block).filter(|(name, _)| !META_ARGUMENTS.contains(&name.as_str()));
        let own: Map<_, _> = own.map(|(name, value)| (name.clone(), value.clone())).collect();
        scope.own = evaluate(&own.into(), &scope)?;
        let provisioners = match evaluate(&block["provisioner"], &scope)? {
            Value::Array(all) => all,
            Value::Null => Vec::new(),
            one => vec![one],
        };
        Ok(Wanted { address, kind: kind.into(), attributes: scope.own, provisioners })
    }

    /// As `tofu output -json` gives them.
    pub fn outputs(&self) -> Result<Value> {
        let output = |(name, block): (&String, &Value)| {
            Ok((
                name.clone(),
                json!({"value": self.evaluate(&block["value"])?, "sensitive": block["sensitive"] == true}),
            ))
        };
        entries(&self.blocks["output"]).map(output).collect()
    }
}

impl Scope for Within<'_> {
    fn look_up(&self, first: &str, second: &str) -> Result<Value> {
        let Module { blocks, variables, .. } = self.module;
        let found = match first {
            "var" => {
                let value =
                    blocks["variable"].get(second).and_then(|block| variables.get(second).or(block.get("default")));
                return value.cloned().ok_or_else(|| Error::said("No value for required variable", second));
            }
            "local" => blocks["locals"].get(second).map(|value| self.module.evaluate(value)).transpose()?,
            "each" => self.each.get(second).cloned(),
            "self" => self.own.get(second).cloned(),
            "path" => Some(".".into()),
            kind => match blocks["resource"][kind].get(second).filter(|block| block.get("for_each").is_none()) {
                Some(block) => Some(self.module.instance(String::new(), kind, block, Value::Null)?.attributes),
                None => None,
            },
        };
        found.ok_or_else(|| Error::Gap(format!("the reference {first}.{second}")))
    }

    fn read_file(&self, path: &str) -> Result<String> {
        let process = self.module.process;
        let absent = |_| Error::said("Invalid function argument", format!("no file exists at {path:?}"));
        Ok(String::from_utf8_lossy(&process.host.read(&process.path(path)).map_err(absent)?).into())
    }
}
