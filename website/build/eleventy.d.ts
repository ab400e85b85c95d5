// The part of Eleventy's API that the site uses. The package has no types of its own.
declare module "@11ty/eleventy" {
  interface Config {
    addGlobalData(name: string, value: unknown): void;
  }

  export default class Eleventy {
    constructor(input: string, output: string, options: { configPath: false; config(config: Config): void });
    disableLogger(): void;
    toJSON(): Promise<{ url: string; content: string }[]>;
  }
}
