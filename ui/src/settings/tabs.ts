import {
  Bot,
  BookOpen,
  Cpu,
  Database,
  FileLock,
  Globe,
  AppWindow,
  Plug,
  ShieldCheck,
  SlidersHorizontal,
  Stethoscope,
  Wrench,
} from 'lucide';

/** `about` is shown in a search, which also finds the page by it. */
export const TABS = [
  {
    name: 'Model',
    icon: Cpu,
    about: 'Built-in and hosted models, providers and their API keys, and the spending cap on cost',
  },
  { name: 'General', icon: SlidersHorizontal, about: 'Appearance, the tray and the settings file' },
  {
    name: 'Permissions',
    icon: ShieldCheck,
    about: 'Rules that allow or deny folders, commands, sites and apps',
  },
  { name: 'Memory', icon: BookOpen, about: 'The facts that are remembered across chats' },
  {
    name: 'Browser',
    icon: AppWindow,
    about: 'Its program and window, kept logins and cookies, and a remote WebDriver server',
  },
  { name: 'Doctor', icon: Stethoscope, about: 'Checks that find what does not work' },
  { name: 'Files', icon: FileLock, about: 'Restrictions by extension and size' },
  { name: 'Web', icon: Globe, about: 'Search, weather and lookup services, and their API keys' },
  { name: 'Databases', icon: Database, about: 'SQL connections to PostgreSQL, MySQL and MariaDB' },
  { name: 'Agents', icon: Bot, about: 'Profiles with their instructions, prompts and step limits' },
  { name: 'MCP', icon: Plug, about: 'Servers that add tools: connectors and extensions' },
  {
    name: 'Tools',
    icon: Wrench,
    about: 'What is ready on this computer, and secrets for your own',
  },
] as const;

export type Tab = (typeof TABS)[number]['name'];

/** From this one on they are for those who set up more than the everyday. */
export const FIRST_ADVANCED: Tab = 'Files';
