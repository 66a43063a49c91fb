-- The least that a user of ghc-events can do: decode every event, in the file's order, and count them.
module Main (main) where

import GHC.RTS.Events (Data (events), EventLog (dat))
import GHC.RTS.Events.Incremental (readEventLog)
import qualified Data.ByteString.Lazy as Bytes
import System.Environment (getArgs)

main :: IO ()
main = do
  bytes <- Bytes.readFile . head =<< getArgs
  either fail (print . length . events . dat . fst) (readEventLog bytes)
