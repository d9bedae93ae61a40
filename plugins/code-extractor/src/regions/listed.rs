//! Regions that the user lists, as `FUNCTION:BLOCK+BLOCK+...`.

use passloom_sdk::prelude::*;

use crate::outline::Region;

/// The names of the blocks of each listed region, by function.
pub struct Listed(HandleMap<Function, Vec<Vec<String>>>);

impl Listed {
    /// Reads the option. One pipeline may serve many modules, so a missing function is only a warning.
    pub fn parse(module: Module, entries: &[String]) -> Result<Self> {
        let mut listed: HandleMap<Function, Vec<Vec<String>>> = HandleMap::default();
        for entry in entries {
            let (name, blocks) = entry
                .rsplit_once(':')
                .ok_or_else(|| format!("`{entry}` is not of the form FUNCTION:BLOCK+BLOCK"))?;
            let blocks = blocks
                .split(['+', ','])
                .map(|block| block.trim().trim_start_matches('%').to_owned());
            match module
                .function(name.trim_start_matches('@'))
                .filter(|function| !function.is_declaration())
            {
                Some(function) => listed.entry(function).or_default().push(blocks.collect()),
                None => remark!(
                    Warning,
                    "NoSuchFunction",
                    module,
                    "the module does not define `{name}`"
                ),
            }
        }
        Ok(Self(listed))
    }

    /// The regions that are listed for a function.
    pub fn regions_of(&self, function: Function) -> Result<Vec<Region>> {
        let Some(listed) = self.0.get(&function) else {
            return Ok(Vec::new());
        };
        let spelling = |block: Block| {
            Some(block.name())
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| block.to_string().split_off(1))
        };
        let mut free: HandleMap<String, Block> = function
            .blocks()
            .into_iter()
            .map(|block| (spelling(block), block))
            .collect();
        let mut take = |name: &String| {
            free.remove(name)
                .ok_or_else(|| format!("{function} has no block `{name}`, or it is listed twice"))
        };
        listed
            .iter()
            .map(|names| {
                Ok(with_header_first(
                    names.iter().map(&mut take).collect::<Result<_, _>>()?,
                ))
            })
            .collect()
    }
}

fn with_header_first(mut blocks: Vec<Block>) -> Region {
    let members: HandleSet<Block> = blocks.iter().copied().collect();
    let is_entered = |block: &Block| {
        let predecessors = block.predecessors();
        predecessors.is_empty() || predecessors.iter().any(|from| !members.contains(from))
    };
    let header = blocks.iter().position(is_entered).unwrap_or(0);
    blocks[..=header].rotate_right(1);
    Region::new(blocks)
}
