// Takes the server's URL, and each operation's parameters by its id. Prints what it read.
import * as client from "./index";

declare const process: { argv: string[] };

async function main() {
  const api = new client.PipelinesApi(new client.Configuration({ basePath: process.argv[2] }));
  const read: Record<string, unknown> = {};

  for (const [id, given] of Object.entries(JSON.parse(process.argv[3]))) {
    const model = id[0].toUpperCase() + id.slice(1);
    const parse = (client as any)[`${model}ParametersFromJSON`];
    const request = parse ? { [`${id}Parameters`]: parse(given) } : { body: given };
    const result = await (api as any)[id](request);
    read[id] = result.data.map((row: unknown) => (client as any)[`${model}RowToJSON`](row));
  }

  // A number would be rounded before it was sent.
  const edges = client.EdgesParametersFromJSON({
    id: "9007199254740993",
    at: "2024-03-01T00:15:00.123+10:30",
    day: "2024-02-29",
    size: client.EdgesParametersSizeEnum.XLarge,
  });
  const row: client.EdgesRow = (await api.edges({ edgesParameters: edges })).data[0];
  const day = (client.EdgesRowToJSON(row) as any).day;
  read.edges = [row.id, row.huge, row.exact, Number(row.nan), Number(row.low), row.nothing]
    .map(String)
    .concat(row.at!.toISOString(), day, row.size!, String(row.ids![0]))
    .join(" ");
  await api.edges({ edgesParameters: { ...edges, price: -1 } }).catch(async (refusal) => {
    read.refusal = client.ErrorEnvelopeFromJSON(await refusal.response.json()).error;
  });
  console.log(JSON.stringify(read));
}

main();
